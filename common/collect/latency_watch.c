#include "collect/latency_watch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/track/latency.h"
#include "base/array.h"
#include "source/helper_path.h"
#include "source/latency/news_line.h"
#include "source/latency/peers_file.h"

/* The helper speaks four times a second. */
#define STALE_NS (3 * IBS_NS_PER_S)
#define HUNG_NS (20 * IBS_NS_PER_S)
/* One that has run for this long has got over its trouble. */
#define WELL_NS (60 * IBS_NS_PER_S)
#define LONGEST_PAUSE_NS (300 * IBS_NS_PER_S)
#define NO_TIME_LIMIT_S 3e9

static int check_targets(const struct ibs_strings *targets,
			 struct ibs_peers *peers, struct ibs_error *err)
{
	int rc = 0;

	for (uint32_t i = 0; i < targets->count && !rc; i++)
		rc = ibs_peers_add(peers, targets->items[i], err);
	if (rc == -E2BIG || (!rc && peers->count > IBS_MAX_PEERS_PER_PORT))
		return ibs_fail(err, E2BIG,
				"at most %d peers can be probed at once: name "
				"fewer, or give a file to --latency-peers",
				IBS_MAX_PEERS_PER_PORT);
	return rc;
}

int ibs_latency_watch_open(struct ibs_latency_watch *self,
			   const struct ibs_context *context,
			   struct ibs_error *err)
{
	const struct ibs_options *options = context->options;
	struct ibs_peers peers = { 0 };

	if (!ibs_measures_latency(options))
		return 0;
	self->context = context;
	self->child = (struct ibs_child){ context, "latency helper" };

	int rc = options->latency_peers ?
			 ibs_peers_load(options->latency_peers, &peers, err) :
			 check_targets(&options->latency_targets, &peers, err);

	ibs_peers_release(&peers);
	return rc;
}

/* Starting */

static const char **add_list(const char **to, const char *option,
			     const struct ibs_strings *values)
{
	for (uint32_t i = 0; i < values->count; i++) {
		*to++ = option;
		*to++ = values->items[i];
	}
	return to;
}

/* The command does not answer, so that it never takes that from an agent. */
static int run_helper(struct ibs_latency_watch *self, const char *path,
		      struct ibs_error *err)
{
	const struct ibs_options *o = self->context->options;
	const char **argv = ibs_array_create(
		8 + 2 * ((size_t)o->include.count + o->exclude.count +
			 o->latency_targets.count + 1),
		sizeof(*argv));
	const char **at = argv;
	char numbers[4][32];

	if (!argv)
		return ibs_fail_memory(err);
	snprintf(numbers[0], sizeof(*numbers), "--agent=%d", (int)getpid());
	snprintf(numbers[1], sizeof(*numbers), "--sample=%d",
		 o->latency_sample);
	snprintf(numbers[2], sizeof(*numbers), "--gap-us=%d",
		 (int)(1e6 / o->latency_rate));
	snprintf(numbers[3], sizeof(*numbers), "--service-level=%d",
		 o->latency_service_level);
	*at++ = path;
	for (int i = 0; i < 3 + o->latency_service_level_given; i++)
		*at++ = numbers[i];
	if (!o->in_command)
		*at++ = "--respond";
	if (o->latency_peers) {
		*at++ = "--peers";
		*at++ = o->latency_peers;
	}
	at = add_list(at, "--peer", &o->latency_targets);
	at = add_list(at, "--include", &o->include);
	add_list(at, "--exclude", &o->exclude);

	int rc = ibs_child_start(&self->child, argv, "", NO_TIME_LIMIT_S, err);

	free(argv);
	return rc;
}

static int start(struct ibs_latency_watch *self, struct ibs_error *err)
{
	char path[PATH_MAX];

	self->offset = 0;
	self->heard_ns = ibs_time_ns(self->context);
	if (ibs_helper_path(path, "ibsweep-probe", "IBSWEEP_PROBE"))
		return run_helper(self, path, err);
	return ibs_fail(err, ENOENT,
			"the latency helper " IBS_LIBEXECDIR
			"/ibsweep-probe is missing: build ibsweep with "
			"libibverbs and librdmacm, or give its path in "
			"IBSWEEP_PROBE");
}

/* The first failure is followed by a new start at once; later ones wait. */
static void fail(struct ibs_latency_watch *self, struct ibs_latency *latency,
		 const struct ibs_error *why)
{
	struct ibs_error line;

	ibs_error_set(&line, "%s; no latency is measured until it runs again",
		      why->text);
	ibs_log_once(self->context->hooks, &self->failure, IBS_LOG_ERROR,
		     line.text);
	snprintf(latency->trouble, sizeof(latency->trouble), "%s", why->text);
	latency->has_roster = latency->in_roster = false;
	latency->has_failed = true;
	self->start_ns = ibs_time_ns(self->context) + self->pause_ns;
	self->pause_ns =
		IBS_MIN(2 * self->pause_ns + IBS_NS_PER_S, LONGEST_PAUSE_NS);
}

/* Reading */

static void take_line(struct ibs_latency_watch *self,
		      struct ibs_latency *latency, const char *line)
{
	struct ibs_probe_news news;

	if (ibs_news_parse(line, &news))
		return;
	if (news.type == IBS_PROBE_ALIVE)
		self->heard_ns = news.at_ns;
	if (news.type == IBS_PROBE_NOTE)
		ibs_log(self->context->hooks, news.level, "%s", news.text);
	ibs_latency_take(latency, &news);
}

/* It shares its position in the file with the helper, and must not move it. */
static void read_news(struct ibs_latency_watch *self,
		      struct ibs_latency *latency)
{
	int fd = self->child.output_fd;
	char text[16 * IBS_NEWS_LINE_SIZE];
	struct stat file;

	if (fstat(fd, &file))
		return;
	if (file.st_size - self->offset > IBS_NEWS_BACKLOG) {
		self->offset = file.st_size - IBS_NEWS_BACKLOG;
		latency->in_roster = false;
	}
	while (self->offset < file.st_size) {
		ssize_t length = pread(fd, text, sizeof(text), self->offset);
		char *line = text, *end;

		while (length > 0 &&
		       (end = memchr(line, '\n', text + length - line))) {
			*end = '\0';
			take_line(self, latency, line);
			line = end + 1;
		}
		if (line == text && length != sizeof(text))
			break;
		self->offset += line == text ? length : line - text;
	}
	fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
		  self->offset);
}

/* Returns 0 while it runs and speaks. */
static int check_helper(struct ibs_latency_watch *self, struct ibs_error *err)
{
	struct ibs_child_result result;
	int rc = ibs_child_collect(&self->child, &result, err);

	if (!rc) {
		fclose(result.output);
		return ibs_fail(err, EIO, "the latency helper has ended%s%s",
				result.complaint[0] ? ": " : "",
				result.complaint);
	}
	if (rc != -EAGAIN)
		return rc;
	if (ibs_time_ns(self->context) - self->heard_ns < HUNG_NS)
		return 0;
	ibs_child_abort(&self->child);
	return ibs_fail(err, ETIMEDOUT,
			"the latency helper hung and was stopped: look for "
			"driver errors in dmesg");
}

void ibs_latency_watch_read(struct ibs_latency_watch *self,
			    struct ibs_latency *latency)
{
	struct ibs_error err;

	if (!self->context)
		return;
	if (self->child.active) {
		read_news(self, latency);
		if (self->heard_ns - self->child.started_ns >= WELL_NS) {
			self->pause_ns = 0;
			ibs_latch_reset(&self->failure);
		}
		if (check_helper(self, &err))
			fail(self, latency, &err);
	}

	int64_t now_ns = ibs_time_ns(self->context);

	if (!self->child.active && now_ns >= self->start_ns &&
	    start(self, &err))
		fail(self, latency, &err);
	latency->current =
		latency->has_roster && now_ns - self->heard_ns < STALE_NS;
}

void ibs_latency_watch_close(struct ibs_latency_watch *self)
{
	if (self->context)
		ibs_child_abort(&self->child);
}
