#include "snippets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../console.h"
#include "../format/json.h"

/* A sweep should leave most of its interval free. */
#define SWEEPS_PER_INTERVAL 5
#define BUFFERED_SWEEPS 10
/* About half of MaxValuesPerSecond, to leave the receiver room. */
#define VALUES_PER_S 14000.0

struct size {
	const struct ibs_call *call;
	unsigned long lines, values;
	double seconds;
};

static int count_record(void *context, const struct ibs_record *record)
{
	struct size *size = context;

	size->lines++;
	size->values += record->count;
	return 0;
}

static unsigned interval_for(double seconds)
{
	static const unsigned usual[] = { 10, 15, 20, 30 };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(usual); i++)
		if (seconds <= usual[i])
			return usual[i];
	return 60 * (unsigned)ceil(seconds / 60);
}

static unsigned long round_up(unsigned long value, unsigned long step)
{
	return (value / step + 1) * step;
}

static void put_setting(FILE *to, const struct ibs_option *option,
			const char *value, bool collectd)
{
	bool is_path = value && ibs_option_names_path(option);
	/* An agent runs in another folder. Keep symlinks: they may change. */
	char *folder = is_path && *value != '/' ? getcwd(NULL, 0) : NULL;
	/* The parser accepts such a value only after an equals sign. */
	bool joined = value && (option->type == IBS_OPTION_FLAG ||
				!strncmp(value, "--", 2));

	if (collectd)
		fprintf(to, "  %s ", option->key);
	else if (joined)
		fprintf(to, ", \"--%s=", option->name);
	else
		fprintf(to, ", \"--%s\"%s", option->name, value ? ", " : "");
	if (value) {
		fputs(joined && !collectd ? "" : "\"", to);
		if (folder) {
			ibs_write_escaped(to, folder, strlen(folder));
			fputc('/', to);
		}
		ibs_write_escaped(to, value, strlen(value));
		fputc('"', to);
	}
	if (collectd)
		fputs(value ? "\n" : "true\n", to);
	free(folder);
}

/* The options of this run, which the agent needs as well. */
static void put_settings(FILE *to, const struct ibs_call *call, bool collectd)
{
	static const char *const sources[] = { "host", "fabric", "all" };
	const struct ibs_option *source = ibs_option_find("source");

	put_setting(to, source, sources[call->options.source], collectd);
	for (uint32_t i = 0; i < call->settings.count; i++) {
		const struct ibs_setting *setting = &call->settings.items[i];

		if (setting->option != source)
			put_setting(to, setting->option, setting->value,
				    collectd);
	}
}

static void write_telegraf(FILE *to, const struct size *size)
{
	fprintf(to,
		"# Telegraf: a sweep is %lu lines. Give each output\n"
		"# metric_buffer_limit = %lu, or more.\n"
		"[[inputs.execd]]\n"
		"  command = [\"ibsweep-execd\"",
		size->lines, round_up(size->lines * BUFFERED_SWEEPS, 10000));
	put_settings(to, size->call, false);
	fprintf(to,
		"]\n"
		"  signal = \"STDIN\"\n"
		"  interval = \"%us\"\n"
		"  data_format = \"influx\"\n",
		interval_for(size->seconds * SWEEPS_PER_INTERVAL));
	if (!size->call->options.state_dir)
		fputs("  # To keep findings across restarts, add to the "
		      "command:\n"
		      "  # \"--state-dir\", \"/var/lib/telegraf/ibsweep\"\n",
		      to);
}

static void write_collectd(FILE *to, const struct size *size)
{
	unsigned long low = round_up(2 * size->values, 100000);

	fprintf(to,
		"# collectd: a sweep is %lu values. Save this as ibsweep.conf\n"
		"# in /etc/collectd/collectd.conf.d, or on RHEL in "
		"/etc/collectd.d.\n"
		"LoadPlugin ibsweep\n"
		"<Plugin ibsweep>\n",
		size->values);
	put_settings(to, size->call, true);
	if (!size->call->options.state_dir)
		fputs("  # To keep findings across restarts:\n"
		      "  # StateDir \"/var/lib/collectd/ibsweep\"\n",
		      to);
	fprintf(to,
		"  Interval %u\n"
		"</Plugin>\n"
		"WriteQueueLimitLow %lu\n"
		"WriteQueueLimitHigh %lu\n",
		interval_for(fmax(size->seconds * SWEEPS_PER_INTERVAL,
				  1.5 * (double)size->values / VALUES_PER_S)),
		low, low + low / 4);
}

static char *compose(void (*write)(FILE *to, const struct size *size),
		     const struct size *size)
{
	char *text = NULL;
	size_t length;
	FILE *to = open_memstream(&text, &length);

	ibs_must(!to);
	write(to, size);
	ibs_must(fclose(to));
	return text;
}

struct ibs_snippets ibs_snippets_make(const struct ibs_view *view,
				      const struct ibs_call *call)
{
	const struct ibs_report *report = view->report;
	struct size size = {
		.call = call,
		.seconds =
			ibs_seconds(report->finished_ns - report->started_ns),
	};

	ibs_walk(view->ibs, count_record, &size);
	return (struct ibs_snippets){ compose(write_telegraf, &size),
				      compose(write_collectd, &size) };
}
