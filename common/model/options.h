/*
 * The value of every option. The table in common/options/parse.c gives their
 * names, limits, defaults and meanings.
 */
#ifndef IBS_MODEL_OPTIONS_H
#define IBS_MODEL_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum ibs_source {
	IBS_SOURCE_HOST,
	IBS_SOURCE_FABRIC,
	IBS_SOURCE_ALL,
};

enum ibs_detail {
	IBS_DETAIL_SUMMARY,
	IBS_DETAIL_STANDARD,
	IBS_DETAIL_FULL,
};

/* Which links a pair of hosts uses. */
enum ibs_path_model {
	IBS_PATHS_STATIC,   /* the tables' one path */
	IBS_PATHS_ADAPTIVE, /* any shortest one */
};

/* An option that may be given many times. */
struct ibs_strings {
	char **items;
	uint32_t count, capacity;
};

/* A string is NULL when it is not set. */
struct ibs_options {
	int source;		/* enum ibs_source */
	int detail;		/* enum ibs_detail */
	double port_interval_s; /* 0: every sweep */
	/* For the survey probe to fill. No option sets it, so no agent can. */
	struct ibs_survey *survey;

	char *fabric, *device;
	char *node_name_map, *expected_topology, *mkey_file, *vs_key_file;
	struct ibs_strings roots;
	bool clear_counters, routes, slurm;
	int wait_tick_bytes, service_level;
	int paths; /* enum ibs_path_model */

	double rediscover_s, rediscover_min_s, discovery_timeout_s, forget_s;
	double sweep_timeout_s, mad_timeout_s;
	int mad_retries, window, device_window, smp_window, detail_sweeps;
	bool mad_timeout_given;

	bool health, ber_window_given;
	/* For the command: if not NULL, only the cables of this node. */
	const char *health_node;
	double health_period_s, ber_window_s;
	double raw_ber_limit, effective_ber_limit, symbol_ber_limit;

	/* For the command: if not NULL, no other route is read. */
	const struct ibs_route_errand *one_route;

	double slurm_period_s, slurm_timeout_s;
	char *jobs_file;

	char *sysfs_root;
	struct ibs_strings include, exclude, expect_up;
	int expect_ports;	 /* 0 is any */
	double expect_rate_gbps; /* 0 is any */
	bool stock_names;
	bool in_collectd; /* set by the plugin: the stock names are collectd's
			   */
	/* Set by the plugin: the fabric's ports that fit in a sweep; 0: any. */
	uint32_t port_room;

	char *latency_peers;
	/* For the command: if there are any, all these in place of the file. */
	struct ibs_strings latency_targets;
	int latency_sample, latency_service_level;
	bool latency_rate_given, latency_service_level_given;
	double latency_rate, latency_window_s;
	double latency_factor, latency_floor_s, latency_loss;

	bool in_command; /* set by the command, which announces nothing */
	char *state_dir;

	struct ibs_strings mute;
	char *mute_file;
	double reboot_grace_s;
	bool alarm_by_cable;
	int error_threshold;
	double hold_s, error_window_s, critical_ber, trend_period_s;
	double flap_window_s, init_grace_s, sm_stall_s;
	double loss_threshold, slow_factor, slow_floor_s;
	double stall_threshold, busy_threshold;
	int flap_count, loss_min_packets, congestion_sweeps, max_notifications;
	int expect_width; /* lanes; 0 is any */
	int expect_speed; /* enum ibs_speed */
};

/* Whether they ask for the host source, if @local, or else for the fabric. */
static inline bool ibs_has_source(const struct ibs_options *options, bool local)
{
	return options->source != (local ? IBS_SOURCE_FABRIC : IBS_SOURCE_HOST);
}

static inline bool ibs_measures_latency(const struct ibs_options *options)
{
	return options->latency_peers || options->latency_targets.count;
}

#endif
