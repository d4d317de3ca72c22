/*
 * Whether SELinux lets collectd do what the options ask. The doctor runs in
 * another domain, so its own success proves nothing: it reads the policy's
 * booleans and the audit log instead.
 */
#ifndef IBS_INSPECT_CONFINEMENT_H
#define IBS_INSPECT_CONFINEMENT_H

#include "inspect.h"

/* Whether the plugin is installed, and an enforced policy confines collectd. */
bool ibs_collectd_is_confined(void);

enum ibs_status ibs_confinement_judge(const struct ibs_options *options,
				      struct ibs_error *verdict);

#endif
