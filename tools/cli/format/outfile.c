#include "outfile.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../console.h"

/* Beside the file that a link leads to, and with its permissions. */
static FILE *open_draft(struct ibs_outfile *file, const struct stat *old)
{
	file->target = old ? realpath(file->name, NULL) : strdup(file->name);
	if (!file->target || (old && access(file->target, W_OK)))
		return NULL;
	ibs_must(asprintf(&file->draft, "%s.%d.tmp", file->target, getpid()) <
		 0);

	FILE *stream = fopen(file->draft, "wxe");

	if (stream && old)
		fchmod(fileno(stream), old->st_mode & ACCESSPERMS);
	return stream;
}

int ibs_outfile_open(struct ibs_outfile *file, const char *path,
		     struct ibs_error *err)
{
	struct stat old;

	*file = (struct ibs_outfile){ .stream = stdout, .name = path };
	if (!path || !strcmp(path, "-"))
		return 0;

	bool exists = !stat(path, &old);

	if (exists && (!S_ISREG(old.st_mode) || !strncmp(path, "/dev/", 5)))
		file->stream = fopen(path, "we");
	else
		file->stream = open_draft(file, exists ? &old : NULL);
	if (file->stream && file->draft)
		ibs_interrupt_hold();
	if (file->stream)
		return 0;

	int rc = ibs_fail_errno(err, errno, "cannot write %s", path);

	free(file->target);
	free(file->draft);
	return rc;
}

int ibs_outfile_close(struct ibs_outfile *file, int rc, struct ibs_error *err)
{
	if (file->stream == stdout)
		return rc;

	bool failed = fflush(file->stream) || ferror(file->stream) ||
		      (file->draft && fsync(fileno(file->stream)));

	failed |= fclose(file->stream) != 0;
	if (!rc &&
	    (failed || (file->draft && rename(file->draft, file->target))))
		rc = ibs_fail_errno(err, errno, "cannot write %s", file->name);
	if (rc && file->draft)
		unlink(file->draft);
	free(file->target);
	free(file->draft);
	return rc;
}
