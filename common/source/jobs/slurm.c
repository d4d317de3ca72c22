#include "source/jobs/slurm.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/files/text_file.h"

#define MAX_FILTERS 48
#define MAX_WORDS 10

/*
 * %A is a number even for an element of an array. A job is CONFIGURING while
 * the controller runs its prolog. Job names are never asked for: they are any
 * user's bytes, and a newline in one would forge a row.
 */
static const char *const commands[][MAX_WORDS] = {
	[IBS_SQUEUE_OUTPUT] = { "squeue", "-a", "-h", "--local", "-t", "R,CF",
				"-o", "%A %N" },
	[IBS_SINFO_OUTPUT] = { "sinfo", "-a", "-h", "--local", "-N", "-o",
			       "%N %n" },
};

/* These would hide jobs or nodes, or bring in those of another cluster. */
static bool is_filter(const char *variable)
{
	static const char *const starts[] = { "SQUEUE_", "SINFO_",
					      "SLURM_CLUSTERS=" };

	for (size_t i = 0; i < IBS_ARRAY_SIZE(starts); i++)
		if (!strncmp(variable, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* env searches PATH and drops the filters, so the agent's own stay as they are.
 */
int ibs_slurm_start(struct ibs_child *child, enum ibs_job_text form,
		    struct ibs_error *err)
{
	const char *argv[1 + 2 * MAX_FILTERS + MAX_WORDS] = { "/usr/bin/env" };
	char names[MAX_FILTERS][64];
	size_t used = 1, count = 0;

	for (char **at = environ; at && *at; at++) {
		if (!is_filter(*at))
			continue;
		if (count == MAX_FILTERS)
			return ibs_fail(err, E2BIG,
					"more than %d SQUEUE_ and SINFO_ "
					"variables are set: unset them",
					MAX_FILTERS);
		snprintf(names[count], sizeof(names[count]), "%.*s",
			 (int)strcspn(*at, "="), *at);
		argv[used++] = "-u";
		argv[used++] = names[count++];
	}
	memcpy(&argv[used], commands[form], sizeof(commands[form]));

	int rc = ibs_child_start(child, argv, "",
				 child->context->options->slurm_timeout_s, err);

	return rc == -EBUSY ? ibs_fail(err, EBUSY,
				       "the last %s cannot be stopped: look "
				       "for a hung file system",
				       commands[form][0]) :
			      rc;
}

static int explain(const char *name, const struct ibs_child_result *result,
		   struct ibs_error *err)
{
	const int not_found = 127;

	if (result->exit_code == not_found &&
	    !strstr(result->complaint, "librar"))
		return ibs_fail(err, ENOENT,
				"%s was not found: install Slurm's client, or "
				"add its folder to PATH",
				name);
	return ibs_fail(err, EIO, "%s failed%s%.300s%s: try it as this user",
			name, *result->complaint ? " with \"" : "",
			result->complaint, *result->complaint ? "\"" : "");
}

int ibs_slurm_collect(struct ibs_child *child, enum ibs_job_text form,
		      struct ibs_job_list *list, struct ibs_bad_lines *bad,
		      struct ibs_error *err)
{
	const char *name = commands[form][0];
	struct ibs_child_result result;
	struct ibs_file file = { 0 };
	int rc = ibs_child_collect(child, &result, err);

	if (rc == -ETIMEDOUT)
		return ibs_fail(err, ETIMEDOUT,
				"%s took more than %g s and was stopped: check "
				"the controller, or raise slurm-timeout",
				name, ibs_seconds(result.took_ns));
	if (rc)
		return rc;
	/* Without its exit code, only a complaint tells failure from no jobs.
	 */
	if (result.exit_code > 0 || (result.exit_code && *result.complaint))
		rc = explain(name, &result, err);
	if (!rc)
		rc = ibs_file_read(name, fileno(result.output), &file, err);
	fclose(result.output);
	if (!rc)
		rc = ibs_job_text_parse(form, name, file.bytes, file.size, list,
					bad, err);
	free(file.bytes);
	return rc;
}
