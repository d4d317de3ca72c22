#include "source/files/plan_file.h"

#include <stdlib.h>
#include <string.h>

#include "source/files/sheet_file.h"
#include "source/files/text_file.h"
#include "source/files/topology_file.h"

static bool is_workbook(const void *bytes, size_t size)
{
	static const char zip[] = "PK\x03\x04",
			  old_excel[] = "\xd0\xcf\x11\xe0";

	if (size < strlen(zip))
		return false;
	return !memcmp(bytes, old_excel, strlen(old_excel)) ||
	       (!memcmp(bytes, zip, strlen(zip)) &&
		(memmem(bytes, size, "xl/workbook", strlen("xl/workbook")) ||
		 memmem(bytes, size, "opendocument", strlen("opendocument"))));
}

int ibs_plan_parse(const char *name, const void *bytes, size_t size,
		   struct ibs_plan *plan, struct ibs_error *err)
{
	*plan = (struct ibs_plan){ 0 };
	if (is_workbook(bytes, size))
		return ibs_fail(err, EINVAL,
				"%s is a workbook; save its sheet of cables as "
				"CSV",
				name);

	int rc = ibs_sheet_parse(name, bytes, size, plan, err);

	if (rc)
		return IBS_MIN(rc, 0);
	return ibs_topology_parse(name, bytes, size, &plan->dump, err);
}

/* @rc is that of reading @file, which this frees. */
static int parse_file(int rc, const char *name, struct ibs_file *file,
		      struct ibs_plan *plan, struct ibs_error *err)
{
	*plan = (struct ibs_plan){ 0 };
	if (!rc)
		rc = ibs_plan_parse(name, file->bytes, file->size, plan, err);
	free(file->bytes);
	return rc;
}

int ibs_plan_read(const char *name, int fd, struct ibs_plan *plan,
		  struct ibs_error *err)
{
	struct ibs_file file;

	return parse_file(ibs_file_read(name, fd, &file, err), name, &file,
			  plan, err);
}

int ibs_plan_load(const char *path, struct ibs_plan *plan,
		  struct ibs_error *err)
{
	struct ibs_file file;

	return parse_file(ibs_file_load(path, &file, err), path, &file, plan,
			  err);
}
