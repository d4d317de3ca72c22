/* The whole terminal, for a view that is drawn again and again. */
#ifndef IBS_SCREEN_H
#define IBS_SCREEN_H

#include <stdbool.h>
#include <stdint.h>

enum ibs_screen_event {
	IBS_SCREEN_DUE,
	IBS_SCREEN_REDRAW, /* it was resized, or came back from Ctrl-Z */
	IBS_SCREEN_QUIT,
};

/* Does nothing unless standard output is a terminal. exit() leaves it too. */
void ibs_screen_enter(void);
void ibs_screen_leave(void);
bool ibs_screen_entered(void);

/* Waits until monotonic @due_ns, a key or a signal. Needs no screen. */
enum ibs_screen_event ibs_screen_wait(int64_t due_ns);

#endif
