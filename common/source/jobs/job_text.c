#include "source/jobs/job_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "base/text.h"
#include "source/files/text_file.h"

struct parser {
	enum ibs_job_text form;
	const char *name;
	struct ibs_job_list *list;
	struct ibs_bad_lines *bad;
	struct ibs_index *spoilt; /* the hashes of IDs with a bad line */
};

/* Ends the ID that @line begins with, and sets @hosts to what follows. */
static char *split(char *line, char **hosts)
{
	char *id = line + strspn(line, " ");
	char *rest = id + strcspn(id, " ");

	if (*rest)
		*rest++ = '\0';
	*hosts = rest + strspn(rest, " ");
	return id;
}

/* These three return 0 or -ENOMEM. */
static int refuse(const struct parser *self, unsigned number, uint64_t print,
		  const char *id, const char *why)
{
	struct ibs_bad_lines *bad = self->bad;

	bad->print += print;
	if (bad->count < IBS_MAX_BAD_LINES_NAMED)
		ibs_error_set(&bad->named[bad->count], "%s:%u: %s", self->name,
			      number, why);
	bad->count++;
	return ibs_index_put(self->spoilt, ibs_text_hash(id), 0);
}

static int refuse_long_line(const struct parser *self, struct ibs_lines *lines,
			    const char *why)
{
	char *hosts;

	return refuse(self, lines->number, 1, split(lines->text, &hosts), why);
}

static int take_line(const struct parser *self, unsigned number, char *line)
{
	uint64_t print = ibs_text_hash(line);
	char *hosts, *id = split(line, &hosts);
	struct ibs_error why;

	/* That is the heading of squeue without -h. */
	if (!*id || (!strcmp(id, "JOBID") && !strncmp(hosts, "NODELIST", 8)) ||
	    (self->form == IBS_SINFO_OUTPUT && !strcmp(id, hosts)))
		return 0;

	int rc = ibs_job_list_add(self->list, id, hosts, &why);

	return rc == -EINVAL ? refuse(self, number, print, id, why.text) : rc;
}

static char *without_comment(char *line)
{
	char *comment = *line == '#' ? line : strstr(line, " #");

	if (comment)
		*comment = '\0';
	return line;
}

static int parse_file(const struct parser *self, const void *bytes, size_t size,
		      struct ibs_error *err)
{
	struct ibs_lines lines;
	struct ibs_error why;
	int rc = ibs_lines_begin(&lines, self->name, bytes, size, err), got;

	if (rc)
		return rc;
	while (!rc && (got = ibs_lines_next_or_skip(&lines, &why))) {
		if (got < 0 ? refuse_long_line(self, &lines, why.text) :
			      take_line(self, lines.number,
					without_comment(lines.text)))
			rc = ibs_fail_memory(err);
	}
	ibs_lines_end(&lines);
	return rc;
}

static int parse_output(const struct parser *self, const void *bytes,
			size_t size, struct ibs_error *err)
{
	if (size && memchr(bytes, '\0', size))
		return ibs_fail(err, EINVAL,
				"%s wrote something other than text: is it "
				"Slurm's own?",
				self->name);

	char *text = strndup(size ? bytes : "", size), *rest = text;
	int rc = text ? 0 : -ENOMEM;

	for (unsigned number = 1; !rc && rest; number++)
		rc = take_line(self, number, strsep(&rest, "\n"));
	free(text);
	return rc ? ibs_fail_memory(err) : 0;
}

/* With some of its hosts, a job would pass a check and show too low a rate. */
static void drop_spoilt_jobs(const struct parser *self)
{
	struct ibs_job_list *list = self->list;
	uint32_t kept = 0;

	if (!self->spoilt->count)
		return;
	for (uint32_t row = 0; row < list->count; row++)
		if (ibs_index_get(self->spoilt,
				  ibs_text_hash(ibs_job_list_id(list, row))) ==
		    IBS_NONE)
			list->rows[kept++] = list->rows[row];
	list->count = kept;
}

int ibs_job_text_parse(enum ibs_job_text form, const char *name,
		       const void *bytes, size_t size,
		       struct ibs_job_list *list, struct ibs_bad_lines *bad,
		       struct ibs_error *err)
{
	struct ibs_index spoilt = { 0 };
	const struct parser self = { form, name, list, bad, &spoilt };

	bad->count = 0;
	bad->print = 0;
	if (size > (size_t)IBS_MAX_JOB_TEXT_MIB << 20)
		return ibs_fail(err, EFBIG,
				"%s has more than %d MiB of text: list only "
				"the jobs that run, with ranges of hosts",
				name, IBS_MAX_JOB_TEXT_MIB);

	int rc = form == IBS_JOBS_FILE ? parse_file(&self, bytes, size, err) :
					 parse_output(&self, bytes, size, err);

	if (rc)
		ibs_job_list_release(list);
	drop_spoilt_jobs(&self);
	ibs_index_release(&spoilt);
	ibs_job_list_sort(list);
	return rc;
}
