#include "console.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
static volatile sig_atomic_t noted_signal;

bool ibs_console_is_terminal(void)
{
	static int known = -1;

	if (known < 0) {
		const char *term = getenv("TERM");

		known = isatty(STDOUT_FILENO) &&
			!(term && !strcmp(term, "dumb"));
	}
	return known;
}

static struct winsize window_size(void)
{
	struct winsize size = { 0 };

	if (ibs_console_is_terminal() &&
	    (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_col))
		size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
	return size;
}

unsigned ibs_console_columns(void)
{
	return window_size().ws_col;
}

unsigned ibs_console_rows(void)
{
	return window_size().ws_row;
}

void ibs_paint(enum ibs_ink ink, const char *format, ...)
{
	static const char *const codes[] = {
		[IBS_INK_BOLD] = "1",
		[IBS_INK_GREEN] = "32",
		[IBS_INK_YELLOW] = "33",
		[IBS_INK_RED] = "1;31",
	};
	const char *refusal = ink ? getenv("NO_COLOR") : NULL;
	bool colour =
		ink && ibs_console_is_terminal() && !(refusal && *refusal);
	va_list args;

	if (colour)
		printf("\033[%sm", codes[ink]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	if (colour)
		fputs("\033[0m", stdout);
}

enum ibs_ink ibs_status_ink(enum ibs_status status)
{
	if (status == IBS_STATUS_OK)
		return IBS_INK_GREEN;
	return status == IBS_STATUS_WARNING ? IBS_INK_YELLOW : IBS_INK_RED;
}

enum ibs_ink ibs_severity_ink(enum ibs_severity severity)
{
	if (severity == IBS_INFO)
		return IBS_INK_PLAIN;
	return severity == IBS_WARNING ? IBS_INK_YELLOW : IBS_INK_RED;
}

void ibs_print_wrapped(unsigned indent, const char *text)
{
	unsigned columns = ibs_console_columns();
	size_t room = columns > indent + 20 ? columns - indent - 1 : SIZE_MAX;

	while (strlen(text) > room) {
		const char *blank = memrchr(text, ' ', room + 1);

		if (!blank)
			break;
		printf("%.*s\n%*s", (int)(blank - text), text, (int)indent, "");
		text = blank + 1;
	}
	puts(text);
}

enum ibs_status ibs_complain(const char *format, ...)
{
	char raw[1024], clean[sizeof(raw)];
	va_list args;

	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	ibs_text_clean(clean, sizeof(clean), raw, sizeof(raw));
	fprintf(stderr, "ibsweep: %s\n", clean);
	return IBS_STATUS_UNKNOWN;
}

void *ibs_must_allocate(size_t count, size_t size)
{
	void *memory = ibs_array_create(count, size);

	ibs_must(!memory);
	return memory;
}

static void note_signal(int number)
{
	noted_signal = number;
}

/* Signals that nohup or a shell ignores stay ignored. */
static void handle_endings(void (*handler)(int))
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(endings); i++) {
		struct sigaction old, new = { .sa_handler = handler };

		if (!sigaction(endings[i], NULL, &old) &&
		    old.sa_handler != SIG_IGN)
			sigaction(endings[i], &new, NULL);
	}
}

void ibs_interrupt_hold(void)
{
	handle_endings(note_signal);
}

bool ibs_interrupted(void)
{
	return noted_signal;
}

void ibs_interrupt_obey(void)
{
	handle_endings(SIG_DFL);
	if (noted_signal)
		raise(noted_signal);
}
