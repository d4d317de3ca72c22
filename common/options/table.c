#include <stdlib.h>
#include <string.h>

#include "analysis/findings/mute.h"
#include "base/text.h"
#include "model/latency.h"
#include "options/parse.h"
#include "source/mad/port_name.h"

#define DAY 86400.0

static int check_device(const char *value, struct ibs_error *err)
{
	struct ibs_port_wish wish;

	return ibs_port_wish_parse(value, &wish, err);
}

static int check_fabric(const char *value, struct ibs_error *err)
{
	char clean[49];

	ibs_text_clean(clean, sizeof(clean), value, strlen(value));
	if (strcmp(clean, value) != 0)
		return ibs_fail(err, EINVAL,
				"use at most %zu printable characters, with "
				"no space at either end",
				sizeof(clean) - 1);
	return 0;
}

static int check_guid(const char *value, struct ibs_error *err)
{
	uint64_t guid;

	if (ibs_text_parse_guid(value, &guid))
		return ibs_fail(err, EINVAL,
				"give a node GUID, such as 0x0002c90300a1b2c3");
	return 0;
}

static int check_width(const char *value, struct ibs_error *err)
{
	long lanes = strtol(value, NULL, 10);

	if (lanes > 2 && lanes % 4)
		return ibs_fail(err, EINVAL,
				"a link has 1, 2, 4, 8 or 12 lanes");
	return 0;
}

static int check_mute(const char *value, struct ibs_error *err)
{
	struct ibs_mute mute;

	return ibs_mute_parse(value, &mute, err);
}

#define OPTION(name, key, type, member)        \
	name, key, SECTION, IBS_OPTION_##type, \
		.offset = offsetof(struct ibs_options, member)

const struct ibs_option ibs_option_table[] = {
#define SECTION "What to collect"
	{ OPTION("source", "Source", CHOICE, source), "host|fabric|all", "host",
	  "Read this machine's ports from sysfs, sweep the whole subnet, or "
	  "both. Sweep from one host per subnet, or two for redundancy." },
	{ OPTION("detail", "Detail", CHOICE, detail), "summary|standard|full",
	  "standard",
	  "summary reports only ports with a finding; standard, every cabled "
	  "port; full adds unicast, multicast, per-VL, per-SL, error detail "
	  "and FEC counters." },
	{ OPTION("port-interval", "PortInterval", SECONDS, port_interval_s),
	  "SECONDS", "0",
	  "Write each port only this often, with its means and its worst "
	  "sweep, and at once if its state changes or its errors rise. With 0, "
	  "every sweep writes every port.",
	  0, DAY },
	{ OPTION("state-dir", "StateDir", TEXT, state_dir), "DIR", NULL,
	  "A folder in which to keep findings, links and totals across "
	  "restarts." },
#undef SECTION
#define SECTION "Fabric"
	{ OPTION("fabric", "Fabric", TEXT, fabric), "NAME", "default",
	  "Value of the fabric tag. Run one instance per rail.",
	  .check = check_fabric },
	{ OPTION("device", "Device", TEXT, device), "NAME[:PORT]", NULL,
	  "The local port that sends MADs; its port GUID serves as well. By "
	  "default, the one in the saved state, or else the first usable "
	  "InfiniBand port.",
	  .check = check_device },
	{ OPTION("node-name-map", "NodeNameMap", TEXT, node_name_map), "FILE",
	  NULL,
	  "Names for GUIDs, in the format of infiniband-diags. Read again "
	  "when it changes." },
	{ OPTION("expected-topology", "ExpectedTopology", TEXT,
		 expected_topology),
	  "FILE", NULL,
	  "How the fabric should be cabled: saved ibnetdiscover output, or a "
	  "sheet in CSV or NDT. Read again when it changes." },
	{ OPTION("root", "Root", LIST, roots), "GUID", NULL,
	  "A switch in the tree's top tier, if the tiers are not detected "
	  "correctly.",
	  .check = check_guid },
	{ OPTION("mkey-file", "MKeyFile", TEXT, mkey_file), "FILE", NULL,
	  "The subnet's M_Key: one hexadecimal number, opensm.conf, or the "
	  "subnet manager's guid2mkey. Read again when it changes." },
	{ OPTION("clear-counters", "ClearCounters", FLAG, clear_counters), NULL,
	  "false",
	  "Clear narrow error and wait counters that are three quarters full. "
	  "Nothing else ever sends a Set." },
	{ OPTION("wait-tick-bytes", "WaitTickBytes", INTEGER, wait_tick_bytes),
	  "BYTES", "0",
	  "Bytes that one lane can send per xmit_wait tick, for devices whose "
	  "tick is unknown. With 0, they report no stall_ratio.",
	  0, 256 },
	{ OPTION("service-level", "ServiceLevel", INTEGER, service_level), "SL",
	  "0", "Service level of counter requests.", 0, 15 },
#undef SECTION
#define SECTION "Pace"
	{ OPTION("rediscover", "Rediscover", SECONDS, rediscover_s), "SECONDS",
	  "600", "Longest time between discoveries.", 0.01, 30 * DAY },
	{ OPTION("rediscover-min", "RediscoverMin", SECONDS, rediscover_min_s),
	  "SECONDS", "5",
	  "Shortest time between discoveries after a change or a failure. On a "
	  "large fabric the wait is up to ten times the duration of a "
	  "discovery.",
	  0, DAY },
	{ OPTION("discovery-timeout", "DiscoveryTimeout", SECONDS,
		 discovery_timeout_s),
	  "SECONDS", "300", "A discovery that takes longer is abandoned.", 0.1,
	  DAY },
	{ OPTION("forget", "Forget", SECONDS, forget_s), "SECONDS", "7d",
	  "How long a missing link is still reported, with its last "
	  "peer.",
	  0, 3650 * DAY },
	{ OPTION("sweep-timeout", "SweepTimeout", SECONDS, sweep_timeout_s),
	  "SECONDS", "5",
	  "Time limit of a sweep. The next sweep starts with what this one "
	  "missed.",
	  0.01, 3600 },
	{ OPTION("mad-timeout", "MadTimeout", SECONDS, mad_timeout_s),
	  "SECONDS", "0.15",
	  "How long to wait for each attempt at a request. Unless this is "
	  "set, a device also gets the response time that it states.",
	  0.001, 10, .given = offsetof(struct ibs_options, mad_timeout_given) },
	{ OPTION("mad-retries", "MadRetries", INTEGER, mad_retries), "N", "2",
	  "Retries after the first attempt at a request.", 0, 10 },
	{ OPTION("window", "Window", INTEGER, window), "N", "64",
	  "Requests in flight at once. The kernel's send queue holds 128.", 1,
	  128 },
	{ OPTION("device-window", "DeviceWindow", INTEGER, device_window), "N",
	  "2", "Requests in flight to one device.", 1, 16 },
	{ OPTION("smp-window", "SmpWindow", INTEGER, smp_window), "N", "4",
	  "Subnet management requests in flight; their lane has no flow "
	  "control.",
	  1, 4 },
	{ OPTION("detail-sweeps", "DetailSweeps", INTEGER, detail_sweeps), "N",
	  "16",
	  "At full detail, each port's extra counters are read at least "
	  "once in this many sweeps, unless sweeps run out of time.",
	  1, 1000 },
#undef SECTION
#define SECTION "Cables and sensors"
	{ OPTION("health", "Health", FLAG, health), NULL, "false",
	  "Read bit error rates, cables, temperatures, fans and power supplies "
	  "from NVIDIA devices, in the background." },
	{ OPTION("health-period", "HealthPeriod", SECONDS, health_period_s),
	  "SECONDS", "300",
	  "Each port and device is read once in this time, as far as the limit "
	  "of 500 requests a second allows.",
	  0.1, DAY },
	{ OPTION("ber-window", "BerWindow", SECONDS, ber_window_s), "SECONDS",
	  "900",
	  "The time over which bit error rates are taken and judged. Unless "
	  "this is set, check and cables measure for 10 seconds.",
	  0.1, 7 * DAY,
	  .given = offsetof(struct ibs_options, ber_window_given) },
	{ OPTION("raw-ber-limit", "RawBerLimit", REAL, raw_ber_limit), "RATIO",
	  "1e-5", "A bit error rate before FEC is high from this on.", 1e-20,
	  1 },
	{ OPTION("effective-ber-limit", "EffectiveBerLimit", REAL,
		 effective_ber_limit),
	  "RATIO", "1e-11", "A bit error rate after FEC is high from this on.",
	  1e-20, 1 },
	{ OPTION("symbol-ber-limit", "SymbolBerLimit", REAL, symbol_ber_limit),
	  "RATIO", "1e-14",
	  "A bit error rate after FEC and retransmission is critical from this "
	  "on. A link that does not retransmit is allowed ten times as much.",
	  1e-20, 1 },
	{ OPTION("vs-key-file", "VsKeyFile", TEXT, vs_key_file), "FILE", NULL,
	  "The VS_Key that guards these registers: one hexadecimal number, or "
	  "the subnet manager's guid2vskey. Read again when it changes." },
#undef SECTION
#define SECTION "Routes"
	{ OPTION("routes", "Routes", FLAG, routes), NULL, "false",
	  "Read the switches' forwarding tables in the background, and check "
	  "that every host can reach every other." },
	{ OPTION("paths", "Paths", CHOICE, paths), "static|adaptive",
	  "adaptive",
	  "Which links a pair of hosts uses: the one path of the forwarding "
	  "tables, or any shortest path, as with adaptive routing." },
#undef SECTION
#define SECTION "Jobs"
	{ OPTION("slurm", "Slurm", FLAG, slurm), NULL, "false",
	  "Ask squeue for the running jobs, report on each, and name them in "
	  "findings." },
	{ OPTION("slurm-period", "SlurmPeriod", SECONDS, slurm_period_s),
	  "SECONDS", "30",
	  "Shortest time between two calls of squeue. Each one loads Slurm's "
	  "controller.",
	  1, DAY },
	{ OPTION("slurm-timeout", "SlurmTimeout", SECONDS, slurm_timeout_s),
	  "SECONDS", "20", "A call that takes longer is stopped.", 0.1, 3600 },
	{ OPTION("jobs-file", "JobsFile", TEXT, jobs_file), "FILE", NULL,
	  "The running jobs of any scheduler, one to a line, such as \"4711 "
	  "gpu[01-16]\". Read again when it changes." },
#undef SECTION
#define SECTION "Host"
	{ OPTION("sysfs-root", "SysfsRoot", TEXT, sysfs_root), "DIR", "/sys",
	  "Where sysfs is mounted." },
	{ OPTION("include", "Include", LIST, include), "PATTERN", NULL,
	  "Read only the ports whose DEVICE:PORT, or DEVICE, matches a shell "
	  "pattern." },
	{ OPTION("exclude", "Exclude", LIST, exclude), "PATTERN", NULL,
	  "Skip the ports that match, even if they are included." },
	{ OPTION("expect-up", "ExpectUp", LIST, expect_up), "PATTERN", NULL,
	  "Ports that match are cabled: being down is a fault even if they "
	  "were never seen up." },
	{ OPTION("expect-ports", "ExpectPorts", INTEGER, expect_ports), "N",
	  "0",
	  "This host has this many active data ports, InfiniBand or not; 0 "
	  "accepts any number.",
	  0, 16384 },
	{ OPTION("expect-rate", "ExpectRate", REAL, expect_rate_gbps), "GBPS",
	  "0",
	  "A slower data port of this host, InfiniBand or not, is degraded; 0 "
	  "accepts any rate.",
	  0, 100000 },
	{ OPTION("stock-names", "StockNames", FLAG, stock_names), NULL, "false",
	  "Report this host's ports under the names and units of the agent's "
	  "own infiniband plugin." },
#undef SECTION
#define SECTION "Latency"
	{ OPTION("latency-peers", "LatencyPeers", TEXT, latency_peers), "FILE",
	  NULL,
	  "Answer latency probes, and probe the hosts in this file: one IPoIB "
	  "or RoCE name, address or hostlist a line. Read again when it "
	  "changes." },
	{ OPTION("latency-sample", "LatencySample", INTEGER, latency_sample),
	  "N", "8", "How many of those hosts each port probes.", 1,
	  IBS_MAX_PEERS_PER_PORT },
	{ OPTION("latency-rate", "LatencyRate", REAL, latency_rate), "N", "20",
	  "Probes a second from this host, in all; one peer gets at most 100 "
	  "from a port. Unless this is set, the command sends 400.",
	  1, 1000, .given = offsetof(struct ibs_options, latency_rate_given) },
	{ OPTION("latency-service-level", "LatencyServiceLevel", INTEGER,
		 latency_service_level),
	  "SL", NULL,
	  "Service level of the probes; on RoCE, their priority from 0 to 7. "
	  "By default, that of the path.",
	  0, 15,
	  .given = offsetof(struct ibs_options, latency_service_level_given) },
	{ OPTION("latency-window", "LatencyWindow", SECONDS, latency_window_s),
	  "SECONDS", "60",
	  "The time over which round trips and losses are taken. It grows to "
	  "reach the last sweep, and to hold 100 probes.",
	  1, 600 },
	{ OPTION("latency-factor", "LatencyFactor", REAL, latency_factor),
	  "FACTOR", "3",
	  "Latency is high when the median round trip is this many times the "
	  "idle one.",
	  1, 1e6 },
	{ OPTION("latency-floor", "LatencyFloor", SECONDS, latency_floor_s),
	  "SECONDS", "0.1ms",
	  "It must also exceed the idle one by this much; with software "
	  "timestamps, by at least 1 ms.",
	  0, 1 },
	{ OPTION("latency-loss", "LatencyLoss", REAL, latency_loss), "RATIO",
	  "0.02", "A peer that loses this share of its probes is a finding.",
	  0.0001, 1 },
#undef SECTION
#define SECTION "Findings"
	{ OPTION("mute", "Mute", LIST, mute), "[KIND][@NODE[:PORT]]", NULL,
	  "Count the findings of this kind, node or port, but do not report "
	  "them. NODE is a GUID, "
	  "or a shell pattern for a whole name or a local device.",
	  .check = check_mute },
	{ OPTION("mute-file", "MuteFile", TEXT, mute_file), "FILE", NULL,
	  "Mutes, one to a line, such as \"link_down@gpu[01-16]:1-2 "
	  "until=2026-12-31 # reason\". Each part is optional, and a host's "
	  "name covers its cards. Read again when it changes." },
	{ OPTION("hold", "Hold", SECONDS, hold_s), "SECONDS", "60",
	  "How long a finding stays active after its cause is gone.", 0, DAY },
	{ OPTION("max-notifications", "MaxNotifications", INTEGER,
		 max_notifications),
	  "N", "20",
	  "Limit on notifications per minute. One extra notification counts "
	  "the rest.",
	  0, 1e6 },
	{ OPTION("reboot-grace", "RebootGrace", SECONDS, reboot_grace_s),
	  "SECONDS", "0",
	  "A host's link must be down for this long to send a notification. "
	  "Set it above the time that a reboot takes.",
	  0, DAY },
	{ OPTION("alarm-by-cable", "AlarmByCable", FLAG, alarm_by_cable), NULL,
	  "false",
	  "In ib_alarm, give every fault of a cable the kind cable_fault and "
	  "the same end, so that Grafana pages once for two collectors." },
	{ OPTION("expect-width", "ExpectWidth", INTEGER, expect_width), "LANES",
	  "0", "A narrower link is degraded; 0 accepts any width.", 0, 12,
	  check_width },
	{ OPTION("expect-speed", "ExpectSpeed", CHOICE, expect_speed),
	  "any|SDR|DDR|QDR|FDR10|FDR|EDR|HDR|NDR|XDR", "any",
	  "A slower link is degraded." },
	{ OPTION("error-window", "ErrorWindow", SECONDS, error_window_s),
	  "SECONDS", "300", "The time over which link errors are added up.",
	  0.01, DAY },
	{ OPTION("error-threshold", "ErrorThreshold", INTEGER, error_threshold),
	  "N", "1",
	  "Link errors are a finding from this many in the error window.", 1,
	  2e9 },
	{ OPTION("critical-ber", "CriticalBer", REAL, critical_ber), "RATIO",
	  "1e-12", "Link errors are critical above this bit error rate.", 1e-20,
	  1 },
	{ OPTION("trend-period", "TrendPeriod", SECONDS, trend_period_s),
	  "SECONDS", "1h",
	  "Errors are rising when their rate has grown from one period to the "
	  "next, three times in a row.",
	  0.01, 7 * DAY },
	{ OPTION("flap-count", "FlapCount", INTEGER, flap_count), "N", "3",
	  "A link flaps when it goes down this often within the flap window.",
	  2, 1000 },
	{ OPTION("flap-window", "FlapWindow", SECONDS, flap_window_s),
	  "SECONDS", "600", "The time over which link downs are added up.",
	  0.01, 7 * DAY },
	{ OPTION("init-grace", "InitGrace", SECONDS, init_grace_s), "SECONDS",
	  "30",
	  "How long a link may take to become active, or a node to finish "
	  "starting. A standby subnet manager has twice this to take over.",
	  0, DAY },
	{ OPTION("loss-threshold", "LossThreshold", REAL, loss_threshold),
	  "RATIO", "1e-5", "A higher loss_ratio is packet loss.", 0, 1 },
	{ OPTION("loss-min-packets", "LossMinPackets", INTEGER,
		 loss_min_packets),
	  "N", "100000",
	  "Loss counts only at a port with at least this many packets to send "
	  "between two sweeps.",
	  1, 2e9 },
	{ OPTION("slow-factor", "SlowFactor", REAL, slow_factor), "FACTOR",
	  "10",
	  "A node is slow when it takes this many times its usual time to "
	  "answer.",
	  1.5, 1e6 },
	{ OPTION("slow-floor", "SlowFloor", SECONDS, slow_floor_s), "SECONDS",
	  "0.02", "An answer within this time never counts as slow.", 0, 60 },
	{ OPTION("sm-stall", "SmStall", SECONDS, sm_stall_s), "SECONDS", "120",
	  "The master subnet manager has stalled when its activity count "
	  "does not change for this long.",
	  0.01, DAY },
	{ OPTION("stall-threshold", "StallThreshold", REAL, stall_threshold),
	  "RATIO", "0.05", "A port is stalled at this stall_ratio or above.",
	  0.001, 1 },
	{ OPTION("busy-threshold", "BusyThreshold", REAL, busy_threshold),
	  "RATIO", "0.9", "A port is full at this xmit_utilization or above.",
	  0.01, 1 },
	{ OPTION("congestion-sweeps", "CongestionSweeps", INTEGER,
		 congestion_sweeps),
	  "N", "3",
	  "Consecutive sweeps that congestion must last to be reported.", 1,
	  250 },
#undef SECTION
	{ NULL },
};
