/* What the tests of jobs share. */
#ifndef LOGIC_JOBS_H
#define LOGIC_JOBS_H

#include <stdio.h>
#include <string.h>

#include "field_fabric.h"
#include "findings.h"
#include "inspect.h"

#define JOBS "--jobs-file jobs "

/* In @lines, '|' ends a line. */
static inline void run_jobs(const char *lines)
{
	fake_do("file jobs %s", lines);
}

/* The fabric of six_leaves() with these jobs, and a core that has settled. */
static inline void watch_jobs(const char *lines)
{
	six_leaves();
	run_jobs(lines);
	judge(JOBS);
}

#define job(id) one("ib_job job_id=%s", id)

/* Of the only finding; "" if it has none. */
static inline const char *jobs_named(void)
{
	const char *jobs = text_or_null(the_finding(), "jobs");

	return jobs ? jobs : "";
}

/* As check --nodes or --job would give it after the last sweep. */
static inline enum ibs_status verdict_on(const char *nodes, const char *job,
					 struct ibs_error *reason)
{
	struct ibs_scope scope;

	*reason->text = '\0';
	assert_int_equal(ibs_scope_open(&scope, last_report(), nodes, job), 0);

	enum ibs_status status = ibs_scope_verdict(&scope, 0, reason);

	ibs_scope_close(&scope);
	return status;
}

#define assert_status(nodes, status)                                         \
	assert_int_equal(verdict_on(nodes, NULL, &(struct ibs_error){ "" }), \
			 IBS_STATUS_##status)

#endif
