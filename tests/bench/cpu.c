/*
 * The time that is ours in a sweep: the core and the line protocol writer, but
 * not umad or the pipe. Each line of input starts a sweep, which ends with the
 * nanoseconds spent outside libibumad's calls, and the ports read. It takes the
 * agents' options.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "../../telegraf-execd/line.h"
#include "base/clock.h"
#include "ibsweep.h"
#include "model/report.h"

static int64_t umad_ns;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define TIME(name, parameters, arguments)           \
	int __real_##name parameters;               \
	int __wrap_##name parameters;               \
	int __wrap_##name parameters                \
	{                                           \
		int64_t start_ns = ibs_now_ns();    \
		int rc = __real_##name arguments;   \
		umad_ns += ibs_now_ns() - start_ns; \
		return rc;                          \
	}

TIME(umad_send, (int fd, int agent, void *umad, int length, int ms, int again),
     (fd, agent, umad, length, ms, again))
TIME(umad_recv, (int fd, void *umad, int *length, int ms),
     (fd, umad, length, ms))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int format(void *context, const struct ibs_record *record)
{
	static char buffer[256 * 1024];
	size_t *used = context;

	if (*used > sizeof(buffer) / 2)
		*used = 0;

	size_t length =
		ibs_line_format(buffer + *used, sizeof(buffer) - *used, record);

	*used += length;
	return length ? 0 : -EMSGSIZE;
}

int main(int argc, char **argv)
{
	struct ibs_options options;
	const struct ibs_option_set sets[] = { { ibs_option_table, &options },
					       { NULL } };
	struct ibs_error error;
	struct ibs *ibs;
	size_t used = 0;

	if (ibs_options_init(&options, &error) ||
	    ibs_options_set(&options, "source", "fabric", &error) ||
	    ibs_options_set(&options, "sweep-timeout", "60", &error) ||
	    ibs_argv_parse(sets, argv + (argc > 0), NULL, &error) ||
	    ibs_open(&ibs, &options, NULL, NULL, &error) ||
	    ibs_prepare(ibs, -1, &error))
		errx(1, "%s", error.text);
	while (getchar() != EOF) {
		int64_t start_ns = ibs_now_ns();

		umad_ns = 0;
		if (ibs_sweep(ibs, &error))
			errx(1, "%s", error.text);
		if (ibs_walk(ibs, format, &used))
			errx(1, "a record is too long");
		printf("own %" PRId64 " %u\n",
		       ibs_now_ns() - start_ns - umad_ns,
		       ibs_report(ibs)->effort.ports_read);
		fflush(stdout);
	}
	ibs_close(ibs);
	ibs_options_release(&options);
	return 0;
}
