/* What SELinux says of itself, so that a denial gets the right remedy. */
#ifndef IBS_SOURCE_SELINUX_H
#define IBS_SOURCE_SELINUX_H

#include <stdbool.h>

#include "base/error.h"

#define IBS_SELINUX_INSTALL \
	"install the package ibsweep-selinux (see SELinux in install.md)"

/*
 * Reads a file of /sys/fs/selinux, such as "enforce" or "booleans/NAME".
 * Returns 1, 0 or a negative errno.
 */
int ibs_selinux_flag(const char *name);

/* What the policy has to grant. */
enum ibs_selinux_need {
	IBS_SELINUX_FABRIC,
	IBS_SELINUX_HELPER,
	IBS_SELINUX_FILE,
};

/*
 * For a failure with errno @code that @err already describes; @format is the
 * deed, as in "open FILE". If SELinux confines this process, root's @err is
 * replaced, as no file mode stops root. Another user's gains a second cause.
 * Returns -@code.
 */
int ibs_selinux_blame(struct ibs_error *err, int code,
		      enum ibs_selinux_need need, const char *format, ...)
	IBS_PRINTF(4, 5);

#endif
