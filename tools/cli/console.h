/* Messages, colour, the terminal's size, and Ctrl-C. */
#ifndef IBS_CONSOLE_H
#define IBS_CONSOLE_H

#include <stdlib.h>

#include "command.h"

enum ibs_ink {
	IBS_INK_PLAIN,
	IBS_INK_BOLD,
	IBS_INK_GREEN,
	IBS_INK_YELLOW,
	IBS_INK_RED,
};

/* Whether standard output is a terminal that understands escapes. */
bool ibs_console_is_terminal(void);

/* The size of that terminal; 0 if there is none. */
unsigned ibs_console_columns(void);
unsigned ibs_console_rows(void);

/* Prints in colour on a terminal, unless NO_COLOR is set. */
void ibs_paint(enum ibs_ink ink, const char *format, ...) IBS_PRINTF(2, 3);

enum ibs_ink ibs_status_ink(enum ibs_status status);
enum ibs_ink ibs_severity_ink(enum ibs_severity severity);

/*
 * Ends a line that has reached column @indent with @text. On a terminal it is
 * wrapped under itself; elsewhere it stays one line, for grep.
 */
void ibs_print_wrapped(unsigned indent, const char *text);

/* One printable line on standard error. Returns IBS_STATUS_UNKNOWN. */
enum ibs_status ibs_complain(const char *format, ...) IBS_PRINTF(1, 2);

/* Returns zeroed memory, or exits with a message. */
void *ibs_must_allocate(size_t count, size_t size);

/* Exits in the same way if @rc is not 0. */
static inline void ibs_must(int rc)
{
	if (rc)
		exit(ibs_complain("out of memory"));
}

/*
 * While it is held, a termination signal is only recorded, so that requests in
 * flight can drain and the terminal be restored. ibs_interrupt_obey() then
 * raises it again.
 */
void ibs_interrupt_hold(void);
bool ibs_interrupted(void);
void ibs_interrupt_obey(void);

#endif
