#include "inspect/confinement.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "source/files/audit_log.h"
#include "source/selinux.h"

#define AUDIT_LOG "/var/log/audit/audit.log"
/* auditd's usual limit for a file. Denials recur with each sweep. */
#define AUDIT_TAIL_BYTES (8L << 20)

bool ibs_collectd_is_confined(void)
{
	static const char *const plugins[] = {
		"/usr/lib64/collectd/ibsweep.so",
		"/usr/lib/collectd/ibsweep.so",
		"/usr/local/lib/collectd/ibsweep.so",
	};

	/* Only root can list modules, but anybody can see their booleans. */
	if (ibs_selinux_flag("enforce") != 1 ||
	    ibs_selinux_flag("booleans/collectd_tcp_network_connect") < 0)
		return false;
	for (size_t i = 0; i < IBS_ARRAY_SIZE(plugins); i++)
		if (!access(plugins[i], F_OK))
			return true;
	return false;
}

static bool lacks_grant(const struct ibs_options *options,
			struct ibs_error *verdict)
{
	const struct {
		bool needed;
		const char *boolean, *deed;
	} grants[] = {
		{ ibs_has_source(options, false), "booleans/ibsweep_fabric",
		  "open umad, even as root" },
		{ ibs_has_source(options, true) &&
			  ibs_measures_latency(options),
		  "booleans/ibsweep_latency", "probe latency" },
		{ options->slurm, "booleans/ibsweep_slurm", "ask Slurm" },
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(grants); i++) {
		int on = ibs_selinux_flag(grants[i].boolean);

		if (!grants[i].needed || on > 0)
			continue;
		ibs_error_set(verdict, "SELinux will not let collectd %s",
			      grants[i].deed);
		if (on < 0)
			ibs_error_set(verdict, "%s: " IBS_SELINUX_INSTALL,
				      verdict->text);
		else
			ibs_error_set(verdict, "%s: run setsebool -P %s on",
				      verdict->text,
				      strchr(grants[i].boolean, '/') + 1);
		return true;
	}
	return false;
}

static bool read_denials(struct ibs_denials *denials)
{
	int fd = open(AUDIT_LOG, O_RDONLY | O_CLOEXEC);
	FILE *log = fd < 0 ? NULL : fdopen(fd, "r");

	if (!log) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	if (fseek(log, -AUDIT_TAIL_BYTES, SEEK_END))
		rewind(log);
	*denials = ibs_audit_log_read(log);
	fclose(log);
	return true;
}

enum ibs_status ibs_confinement_judge(const struct ibs_options *options,
				      struct ibs_error *verdict)
{
	struct ibs_denials denials = { 0 };

	if (lacks_grant(options, verdict))
		return IBS_STATUS_WARNING;

	bool has_log = read_denials(&denials);

	if (!denials.count) {
		ibs_error_set(verdict,
			      "the policy lets collectd use these options%s",
			      has_log ? ", and it has logged no denial" :
					"; " AUDIT_LOG " could not be read");
		return IBS_STATUS_OK;
	}
	ibs_error_set(
		verdict,
		"SELinux has logged %u denial%s for collectd, the last of "
		"\"%s\" on %s (%s): %s",
		denials.count, ibs_plural(denials.count), denials.permissions,
		denials.object, denials.type,
		ibs_selinux_flag("booleans/ibsweep_fabric") < 0 ?
			IBS_SELINUX_INSTALL :
			"if that is a file, run restorecon on it and restart "
			"collectd; if not, see ausearch -m avc | audit2why");
	return IBS_STATUS_WARNING;
}
