#include "instance.h"

#include "stock.h"

#define DEFAULT_MAX_RATE 30000
/* Of a port in one PortInterval; at full detail it has two records. */
#define VALUES_PER_PORT 38
#define VALUES_PER_FULL_PORT 104
/* Enough for "collectd -T" to see a small sweep; it also delays an exit. */
#define READ_WAIT_NS (700 * IBS_NS_PER_MS)

static void log_line(void *context, enum ibs_log_level level, const char *line)
{
	static const int levels[] = {
		[IBS_LOG_ERROR] = LOG_ERR,
		[IBS_LOG_WARNING] = LOG_WARNING,
		[IBS_LOG_INFO] = LOG_INFO,
		[IBS_LOG_DEBUG] = LOG_DEBUG,
	};
	const struct ibs_instance *instance = context;

	plugin_log(levels[level], "ibsweep plugin: %s%s%s", instance->name,
		   *instance->name ? ": " : "", line);
}

static bool should_stop(void *context)
{
	struct ibs_instance *instance = context;

	return ibs_worker_rest(&instance->worker, 0);
}

struct value_counts {
	uint64_t all;
	uint64_t steady; /* those of neither ports nor findings */
};

static int count_record(void *context, const struct ibs_record *record)
{
	struct value_counts *counts = context;
	unsigned count = ibs_dispatch_count(record);

	counts->all += count;
	if (!record->tags[IBS_TAG_KIND] &&
	    strcmp(record->def->name, "ib_port") != 0)
		counts->steady += count;
	return 0;
}

static int send_record(void *context, const struct ibs_record *record)
{
	struct ibs_instance *instance = context;

	/* The values that follow the findings take most of an interval. */
	if (!record->tags[IBS_TAG_KIND] && !instance->delivered) {
		instance->delivered = true;
		ibs_delivered(instance->ibs);
	}
	ibs_dispatch(&instance->sender, record);

	int64_t until_ns = ibs_pace_step(
		&instance->pace, ibs_dispatch_count(record), ibs_now_ns());

	return ibs_worker_rest(&instance->worker, until_ns) ? -ECANCELED : 0;
}

static void tell_overfull(struct ibs_instance *instance, double count,
			  const char *key, double needed_s)
{
	if (instance->told_overfull)
		return;
	instance->told_overfull = true;
	ibs_log(&instance->hooks, IBS_LOG_WARNING,
		"a sweep's %.0f values do not fit in %g s at %d a "
		"second, so sweeps will come less often; set %s to %.0f "
		"or more, set Detail \"summary\", or raise MaxValuesPerSecond "
		"if the writers keep up",
		count, instance->interval_s, instance->max_rate, key,
		ceil(needed_s * 1.2));
}

/* Tells the core how many ports fit in the @spare values of a sweep. */
static void fit_ports(struct ibs_instance *instance, double fixed, double spare)
{
	struct ibs_options *options = &instance->options;
	const struct ibs_report *report = ibs_report(instance->ibs);
	double each = options->detail == IBS_DETAIL_FULL ?
			      VALUES_PER_FULL_PORT :
			      VALUES_PER_PORT;

	options->port_room = (uint32_t)fmin(fmax(spare / each, 1), INT32_MAX);
	if (spare <= 0 || !report->fabric ||
	    options->detail == IBS_DETAIL_SUMMARY)
		return;

	double in_all = report->effort.ports_read * each;
	double share = fmin(instance->interval_s / options->port_interval_s, 1);

	if (in_all * share > spare)
		tell_overfull(instance, fixed + in_all * share, "PortInterval",
			      in_all / spare * instance->interval_s);
}

static void check_fit(struct ibs_instance *instance,
		      const struct value_counts *counts)
{
	double per_s = instance->max_rate * IBS_PACE_SHARE;
	bool in_turn = instance->options.port_interval_s > 0;
	double fixed = (double)(in_turn ? counts->steady : counts->all);
	double spare = per_s * instance->interval_s - fixed;

	if (!instance->max_rate)
		return;
	if (spare <= 0)
		tell_overfull(instance, fixed, "Interval", fixed / per_s);
	if (in_turn)
		fit_ports(instance, fixed, spare);
}

/* The core logs why a source fails, and tries it again at each sweep. */
static void sweep(void *context)
{
	struct ibs_instance *instance = context;
	int64_t end_ns =
		ibs_now_ns() + ibs_ns(instance->interval_s * IBS_PACE_SHARE);
	struct ibs_error err;
	struct value_counts counts = { 0 };

	plugin_set_ctx(instance->daemon_context);
	if (ibs_sweep(instance->ibs, &err) == -ECANCELED)
		return;
	ibs_stock_dispatch(ibs_report(instance->ibs),
			   instance->sender.interval);
	ibs_walk(instance->ibs, count_record, &counts);
	check_fit(instance, &counts);
	ibs_pace_begin(&instance->pace, counts.all, instance->max_rate,
		       ibs_now_ns(), end_ns);
	instance->delivered = false;
	ibs_walk(instance->ibs, send_record, instance);
}

/* Never fails: collectd would double the interval, up to a day. */
static int read_instance(user_data_t *data)
{
	struct ibs_instance *instance = data->data;
	int64_t wait_ns =
		IBS_MIN(READ_WAIT_NS, ibs_ns(instance->interval_s / 2));
	int rc = ibs_worker_ask(&instance->worker, ibs_now_ns() + wait_ns);
	struct ibs_error err;

	if (rc) {
		ibs_fail_errno(&err, -rc, "cannot start a thread");
		log_line(instance, IBS_LOG_ERROR, err.text);
	}
	return 0;
}

struct ibs_instance *ibs_instance_create(const char *name)
{
	struct ibs_instance *instance = calloc(1, sizeof(*instance));

	if (!instance)
		return NULL;
	snprintf(instance->name, sizeof(instance->name), "%s", name);
	instance->interval_s = CDTIME_T_TO_DOUBLE(plugin_get_interval());
	instance->max_rate = DEFAULT_MAX_RATE;
	instance->meta_data = true;
	instance->hooks = (struct ibs_hooks){ log_line, should_stop, instance };
	ibs_worker_init(&instance->worker, sweep, instance);
	if (ibs_options_init(&instance->options, NULL)) {
		ibs_instance_destroy(instance);
		return NULL;
	}
	instance->options.in_collectd = true;
	return instance;
}

/*
 * collectd calls this also when it refuses the read callback, although its
 * header says otherwise. A refused instance still belongs to its creator.
 */
static void destroy_if_registered(void *context)
{
	struct ibs_instance *instance = context;

	if (instance->registered)
		ibs_instance_destroy(instance);
}

int ibs_instance_register(struct ibs_instance *instance, struct ibs_error *err)
{
	user_data_t data = { instance, destroy_if_registered };
	char name[DATA_MAX_NAME_LEN + 16];
	int rc = ibs_open(&instance->ibs, &instance->options, &instance->hooks,
			  NULL, err);

	if (rc)
		return rc;
	instance->sender = (struct ibs_sender){
		.label = { instance->name },
		.interval = DOUBLE_TO_CDTIME_T(instance->interval_s),
		.detail_sweeps = instance->options.detail_sweeps,
		.meta_data = instance->meta_data,
	};
	/* Until a sweep shows how much the other records take. */
	instance->options.port_room = instance->max_rate ? 1 : 0;
	instance->daemon_context = plugin_get_ctx();
	instance->daemon_context.interval = instance->sender.interval;

	snprintf(name, sizeof(name), "ibsweep%s%s", *instance->name ? "/" : "",
		 instance->name);
	if (plugin_register_complex_read("ibsweep", name, read_instance,
					 instance->sender.interval, &data))
		return ibs_fail(err, EINVAL,
				"collectd refuses the read callback %s; check "
				"that the plugin is loaded only once",
				name);
	instance->registered = true;
	return 0;
}

void ibs_instance_destroy(struct ibs_instance *instance)
{
	ibs_worker_release(&instance->worker);
	ibs_close(instance->ibs);
	ibs_options_release(&instance->options);
	free(instance);
}
