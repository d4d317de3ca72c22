#include "screen.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "../console.h"

/* The alternate screen, with no cursor and no wrapping; and back. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static struct termios cooked;
static bool entered, has_keys;
static volatile sig_atomic_t resized, suspended;

static void note(int number)
{
	if (number == SIGTSTP)
		suspended = 1;
	else
		resized = 1;
}

void ibs_screen_enter(void)
{
	static bool registered;

	if (entered || !ibs_console_is_terminal())
		return;
	if (!registered)
		registered = !atexit(ibs_screen_leave);
	has_keys = !tcgetattr(STDIN_FILENO, &cooked);
	if (has_keys) {
		struct termios raw = cooked;

		raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		raw.c_cc[VMIN] = 1;
		raw.c_cc[VTIME] = 0;
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	}
	signal(SIGWINCH, note);
	signal(SIGTSTP, note);
	fputs(ENTER, stdout);
	entered = true;
}

void ibs_screen_leave(void)
{
	if (!entered)
		return;
	entered = false;
	fputs(LEAVE, stdout);
	fflush(stdout);
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &cooked);
	signal(SIGTSTP, SIG_DFL);
}

bool ibs_screen_entered(void)
{
	return entered;
}

static bool quit_key_pressed(int wait_ms)
{
	struct pollfd keys = { entered && has_keys ? STDIN_FILENO : -1,
			       POLLIN };
	char key;

	if (poll(&keys, 1, wait_ms) <= 0)
		return false;
	return read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' || key == 'Q';
}

enum ibs_screen_event ibs_screen_wait(int64_t due_ns)
{
	for (;;) {
		int64_t left_ms = (due_ns - ibs_now_ns()) / IBS_NS_PER_MS;

		if (ibs_interrupted() ||
		    quit_key_pressed((int)IBS_MAX(
			    0, IBS_MIN(left_ms, IBS_STOP_POLL_MS))))
			return IBS_SCREEN_QUIT;
		if (suspended) {
			suspended = 0;
			ibs_screen_leave();
			raise(SIGTSTP);
			ibs_screen_enter();
			resized = 1;
		}
		if (resized) {
			resized = 0;
			return IBS_SCREEN_REDRAW;
		}
		if (left_ms <= 0)
			return IBS_SCREEN_DUE;
	}
}
