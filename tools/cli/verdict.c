#include "verdict.h"

#include <stdio.h>
#include <string.h>

#define INDENT 10

const char *ibs_status_name(enum ibs_status status)
{
	static const char *const names[] = { "ok", "warning", "critical",
					     "unknown" };

	return names[status];
}

bool ibs_print_status(enum ibs_status status, const struct ibs_error *reason)
{
	static const char *const words[] = { "OK", "WARNING", "CRITICAL",
					     "UNKNOWN" };
	char clean[sizeof(reason->text)];

	ibs_text_clean(clean, sizeof(clean), reason->text, sizeof(clean));
	ibs_paint(ibs_status_ink(status), "%s", words[status]);
	fputs(": ", stdout);
	if (*clean)
		puts(clean);
	return *clean;
}

void ibs_print_finding_counts(const struct ibs_finding_counts *counts)
{
	const char *before = "";

	for (int severity = IBS_SEVERITY_COUNT; severity--;) {
		uint32_t count = counts->by_severity[severity];

		if (!count)
			continue;
		printf("%s%u %s%s", before, count, ibs_severity_name(severity),
		       severity == IBS_WARNING ? ibs_plural(count) : "");
		before = ", ";
	}
	if (!*before)
		printf("no findings");
	if (counts->muted)
		printf(", %u muted", counts->muted);
}

static void print_jobs(const struct ibs_finding *finding)
{
	uint32_t named = 1;

	for (const char *at = finding->jobs; *at; at++)
		named += *at == ',';
	printf("%*sJob%s: %s", INDENT, "", ibs_plural(finding->job_count),
	       finding->jobs);
	if (named < finding->job_count)
		printf(" and %u more", finding->job_count - named);
	putchar('\n');
}

void ibs_print_finding(const struct ibs_finding *finding)
{
	char subject[IBS_SUBJECT_SIZE];

	if (!ibs_finding_shown(finding))
		return;
	putchar('\n');
	ibs_paint(ibs_severity_ink(finding->severity), "%-*s", INDENT,
		  ibs_severity_name(finding->severity));
	ibs_paint(IBS_INK_BOLD, "%s", ibs_kind_name(finding->kind));
	printf("  %s\n%*s", ibs_subject_text(subject, &finding->subject),
	       INDENT, "");
	ibs_print_wrapped(INDENT, finding->message);
	if (finding->job_count)
		print_jobs(finding);
}

void ibs_print_note(const char *text)
{
	if (!*text)
		return;
	printf("\n%-*s", INDENT, "note");
	ibs_print_wrapped(INDENT, text);
}

int ibs_json_finding(void *context, const struct ibs_record *record)
{
	const struct ibs_value *active = ibs_record_find(record, "active");

	if (!strcmp(record->def->name, "ib_finding") && active &&
	    active->integer) {
		ibs_json_open(context, NULL, '{');
		ibs_json_record(context, record);
		ibs_json_close(context, '}');
	}
	return 0;
}
