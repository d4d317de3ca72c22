/* SELinux's denials, as auditd logs them. */
#ifndef IBS_FILES_AUDIT_LOG_H
#define IBS_FILES_AUDIT_LOG_H

#include <stdio.h>

/* The texts are the last denial's, and not cleaned. */
struct ibs_denials {
	unsigned count;
	char permissions[64]; /* "read write" */
	char object[128];     /* its path or name, or else its class */
	char type[64];	      /* of the object */
};

/*
 * Finds what was denied to collectd on ibsweep's behalf, since the policy last
 * changed or collectd last started: what came before may have been cured.
 */
struct ibs_denials ibs_audit_log_read(FILE *log);

#endif
