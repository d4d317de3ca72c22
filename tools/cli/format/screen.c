#include "screen.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "../console.h"

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

/* Esc is a key of its own if nothing follows it for so long. */
#define ESCAPE_NS (50 * IBS_NS_PER_MS)

/* Those that end the process, beyond the ones that console.h holds. */
static const int fatal_signals[] = { SIGABRT, SIGALRM, SIGBUS,	SIGFPE, SIGILL,
				     SIGSEGV, SIGUSR1, SIGUSR2, SIGXCPU };

static const struct {
	const char *text; /* after "Esc [" or "Esc O" */
	int key;
} sequences[] = {
	{ "A", IBS_KEY_UP },	   { "B", IBS_KEY_DOWN },
	{ "5~", IBS_KEY_PAGE_UP }, { "6~", IBS_KEY_PAGE_DOWN },
	{ "H", IBS_KEY_HOME },	   { "1~", IBS_KEY_HOME },
	{ "F", IBS_KEY_END },	   { "4~", IBS_KEY_END },
};

static struct termios cooked;
static volatile sig_atomic_t entered, has_keys;
static volatile sig_atomic_t resized, suspended, continued, was_stopped;

static struct {
	char bytes[64];
	size_t count;
	int64_t read_ns;
} typed;

static void note(int number)
{
	if (number == SIGTSTP)
		suspended = 1;
	else if (number == SIGCONT)
		continued = was_stopped = 1;
	else
		resized = 1;
}

/* A terminal that is not our controlling one has no background. */
static bool in_background(void)
{
	pid_t group = tcgetpgrp(STDOUT_FILENO);

	return group > 0 && group != getpgrp();
}

/* In the background the modes are the shell's, and setting them stops us. */
static void restore_modes(void)
{
	if (has_keys && !in_background())
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &cooked);
}

static void leave_and_die(int number)
{
	if (entered && write(STDOUT_FILENO, LEAVE, sizeof(LEAVE) - 1) > 0)
		restore_modes();
	signal(number, SIG_DFL);
	raise(number);
}

/* A signal that is ignored, or that a sanitizer handles, stays so. */
static void catch_signal(int number, void (*handler)(int))
{
	struct sigaction old;

	if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
		signal(number, handler);
}

void ibs_screen_hold_stops(void)
{
	catch_signal(SIGTSTP, note);
	signal(SIGCONT, note);
}

bool ibs_screen_was_stopped(void)
{
	bool result = was_stopped;

	was_stopped = 0;
	return result;
}

static void prepare_for_the_end(void)
{
	static bool prepared;

	if (prepared)
		return;
	prepared = !atexit(ibs_screen_leave);
	for (size_t i = 0; i < IBS_ARRAY_SIZE(fatal_signals); i++)
		catch_signal(fatal_signals[i], leave_and_die);
}

void ibs_screen_enter(void)
{
	if (entered || !ibs_console_is_terminal())
		return;
	/* The pause is for a job with no shell, which cannot be stopped. */
	while (in_background() && !ibs_interrupted()) {
		raise(SIGTTOU);
		poll(NULL, 0, IBS_STOP_POLL_MS);
	}
	if (ibs_interrupted())
		return;
	prepare_for_the_end();
	has_keys = !tcgetattr(STDIN_FILENO, &cooked);
	entered = true;
	continued = 0;
	if (has_keys) {
		struct termios raw = cooked;

		raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		raw.c_cc[VMIN] = 1;
		raw.c_cc[VTIME] = 0;
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	}
	signal(SIGWINCH, note);
	fputs(ENTER, stdout);
}

void ibs_screen_leave(void)
{
	if (!entered)
		return;
	fputs(LEAVE, stdout);
	fflush(stdout);
	restore_modes();
	entered = false;
	typed.count = 0;
}

bool ibs_screen_entered(void)
{
	return entered;
}

bool ibs_screen_has_keys(void)
{
	return entered && has_keys;
}

bool ibs_screen_is_ready(void)
{
	struct pollfd output = { STDOUT_FILENO, POLLOUT };

	return entered && !continued && poll(&output, 1, 0) > 0;
}

/* Returns false if the terminal has gone. */
static bool read_keys(int wait_ms)
{
	bool wanted = ibs_screen_has_keys() && !continued &&
		      typed.count < sizeof(typed.bytes);
	struct pollfd keys = { wanted ? STDIN_FILENO : -1, POLLIN };

	if (poll(&keys, 1, wait_ms) <= 0 || continued)
		return true;

	ssize_t count = read(STDIN_FILENO, typed.bytes + typed.count,
			     sizeof(typed.bytes) - typed.count);

	if (count <= 0)
		return count && (errno == EINTR || errno == EAGAIN);
	typed.count += (size_t)count;
	typed.read_ns = ibs_now_ns();
	return true;
}

/* How many bytes the first key has, or 0 if more of it may be on its way. */
static size_t key_length(void)
{
	const char *bytes = typed.bytes;

	if (!typed.count || bytes[0] != IBS_KEY_ESCAPE)
		return typed.count > 0;
	if (typed.count > 1 && bytes[1] != '[' && bytes[1] != 'O')
		return 1;
	for (size_t i = 2; i < typed.count; i++)
		if (bytes[i] < ' ' || bytes[i] >= '@')
			return i + 1;
	return ibs_now_ns() - typed.read_ns < ESCAPE_NS ? 0 : typed.count;
}

static int take_key(size_t length)
{
	int key = length == 1 ? (unsigned char)typed.bytes[0] : IBS_KEY_UNKNOWN;

	for (size_t i = 0; i < IBS_ARRAY_SIZE(sequences); i++)
		if (length == 2 + strlen(sequences[i].text) &&
		    !memcmp(typed.bytes + 2, sequences[i].text, length - 2))
			key = sequences[i].key;
	typed.count -= length;
	memmove(typed.bytes, typed.bytes + length, typed.count);
	return key;
}

static int next_event(int wait_ms)
{
	if (ibs_interrupted() ||
	    !read_keys(key_length() || resized ? 0 : wait_ms))
		return IBS_SCREEN_QUIT;

	size_t length = key_length();

	if (length)
		return take_key(length);
	if (!resized)
		return IBS_SCREEN_DUE;
	resized = 0;
	return IBS_SCREEN_REDRAW;
}

/* After any stop, the shell may have changed the modes or kept the terminal. */
static void obey_stops(void)
{
	bool had_screen = entered;

	if (!suspended && !continued)
		return;
	ibs_screen_leave();
	if (suspended) {
		suspended = 0;
		signal(SIGTSTP, SIG_DFL);
		raise(SIGTSTP);
		signal(SIGTSTP, note);
	}
	continued = 0;
	if (had_screen)
		ibs_screen_enter();
	resized = entered;
}

int ibs_screen_wait(int64_t due_ns)
{
	for (;;) {
		obey_stops();

		int64_t left_ms = (due_ns - ibs_now_ns()) / IBS_NS_PER_MS;
		int event = next_event(
			(int)IBS_MAX(0, IBS_MIN(left_ms, IBS_STOP_POLL_MS)));

		if (event != IBS_SCREEN_DUE || left_ms <= 0)
			return event;
	}
}

int ibs_screen_glance(void)
{
	return next_event(0);
}
