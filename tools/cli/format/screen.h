/* The whole terminal and its keys, for a view that is drawn again and again. */
#ifndef IBS_SCREEN_H
#define IBS_SCREEN_H

#include <stdbool.h>
#include <stdint.h>

/* What a wait ends with: a byte that was typed, or one of these. */
enum ibs_screen_event {
	IBS_KEY_ESCAPE = 27,
	IBS_KEY_UP = 256,
	IBS_KEY_DOWN,
	IBS_KEY_PAGE_UP,
	IBS_KEY_PAGE_DOWN,
	IBS_KEY_HOME,
	IBS_KEY_END,
	IBS_KEY_UNKNOWN,

	IBS_SCREEN_DUE,
	IBS_SCREEN_REDRAW, /* it was resized, or came back from Ctrl-Z */
	IBS_SCREEN_QUIT,
};

/*
 * From now on Ctrl-Z takes effect only in ibs_screen_wait(): replies that lay
 * unread during a stop would be given the wrong time. Needs no screen.
 */
void ibs_screen_hold_stops(void);

/* Whether the process has been continued since the last call. */
bool ibs_screen_was_stopped(void);

/*
 * Does nothing unless standard output is a terminal. A background job stops
 * here until it is in the foreground. exit() and fatal signals leave it too.
 */
void ibs_screen_enter(void);
void ibs_screen_leave(void);
bool ibs_screen_entered(void);
bool ibs_screen_has_keys(void);

/* False while a write would wait, as after Ctrl-S, or would be out of place. */
bool ibs_screen_is_ready(void);

/* Waits until monotonic @due_ns, a key or a signal. Needs no screen. */
int ibs_screen_wait(int64_t due_ns);

/* The same, but it neither waits nor stops. IBS_SCREEN_DUE is no news. */
int ibs_screen_glance(void);

#endif
