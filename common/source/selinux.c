#include "source/selinux.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TYPE_SIZE 64

static const char *const collectd_remedies[] = {
	[IBS_SELINUX_FABRIC] =
		IBS_SELINUX_INSTALL ", and keep ibsweep_fabric on",
	[IBS_SELINUX_HELPER] = IBS_SELINUX_INSTALL,
	[IBS_SELINUX_FILE] =
		("keep state in /var/lib/collectd/ibsweep and other "
		 "files in /etc, and run restorecon -R on them"),
};

static int read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;

	ssize_t length = read(fd, text, size - 1);

	close(fd);
	if (length <= 0)
		return -ENODATA;
	text[length] = '\0';
	return 0;
}

/* A boolean has two digits: its value, and the one that is pending. */
int ibs_selinux_flag(const char *name)
{
	char path[128], text[8] = "";

	snprintf(path, sizeof(path), "/sys/fs/selinux/%s", name);

	int rc = read_text(path, text, sizeof(text));

	return rc ? rc : text[0] == '1';
}

/* A context is USER:ROLE:TYPE:LEVEL. AppArmor uses the same file otherwise. */
static bool is_confined(char type[TYPE_SIZE])
{
	char context[256];

	if (read_text("/proc/self/attr/current", context, sizeof(context)) ||
	    sscanf(context, "%*[^: ]:%*[^: ]:%63[a-zA-Z0-9_]", type) != 1)
		return false;
	/* A confined process may be unable to read "enforce". */
	return !strstr(type, "unconfined") && ibs_selinux_flag("enforce") != 0;
}

int ibs_selinux_blame(struct ibs_error *err, int code,
		      enum ibs_selinux_need need, const char *format, ...)
{
	char type[TYPE_SIZE], deed[256];
	va_list args;

	if (!err || code != EACCES || !is_confined(type))
		return -code;

	const char *remedy =
		strcmp(type, "collectd_t") ?
			"allow what ausearch -m avc shows, or run unconfined" :
			collectd_remedies[need];

	if (geteuid())
		return ibs_fail(err, code,
				"%s; SELinux may also deny it to %s: %s",
				err->text, type, remedy);
	va_start(args, format);
	vsnprintf(deed, sizeof(deed), format, args);
	va_end(args);
	return ibs_fail(err, code, "SELinux does not let %s %s: %s", type, deed,
			remedy);
}
