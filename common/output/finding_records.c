/* ib_finding, ib_event and ib_alarm. */
#include <stdio.h>

#include "base/util.h"
#include "output/common_fields.h"
#include "output/table.h"

enum {
	ACTIVE,
	VALUE,
	SINCE,
	MESSAGE,
	COUNT,
	FIELD_COUNT
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[ACTIVE] = IBS_FIELD("active", IBS_INTEGER, "0 or 1",
			     "1 while it is active; 0 once, when it clears."),
	[VALUE] = IBS_FIELD("value", IBS_REAL, "",
			    "The figure behind it, which depends on the kind."),
	[SINCE] = IBS_FIELD("since", IBS_INTEGER, "Unix seconds",
			    "When it was raised. A new severity keeps it, and "
			    "so does a restart with `--state-dir`."),
	[MESSAGE] = IBS_FIELD("message", IBS_TEXT, "",
			      "What is wrong, where, and the next step."),
	[COUNT] = IBS_FIELD("count", IBS_INTEGER, "events",
			    "1, for adding up; for `notifications_held`, how "
			    "many were held back."),
};

enum {
	JOBS,
	JOB_COUNT,
	JOB_FIELD_COUNT
};

static const struct ibs_field job_fields[JOB_FIELD_COUNT] = {
	[JOBS] = IBS_FIELD("jobs", IBS_TEXT, "",
			   "IDs of the jobs on its hosts or with a path over "
			   "its link, with commas; as many as fit in 1,023 "
			   "bytes."),
	[JOB_COUNT] = IBS_FIELD("job_count", IBS_INTEGER, "jobs",
				"How many there are in all. Absent if the jobs "
				"are unknown, or it is of the whole subnet."),
};

enum {
	ALARM_OPEN,
	ALARM_MESSAGE,
	ALARM_FIELD_COUNT
};

static const struct ibs_field alarm_fields[ALARM_FIELD_COUNT] = {
	[ALARM_OPEN] =
		IBS_FIELD("open", IBS_INTEGER, "0 or 1",
			  "1 until the trouble is over under every kind, or is "
			  "notified at another severity; then 0, once."),
	[ALARM_MESSAGE] =
		IBS_FIELD("message", IBS_TEXT, "", "That of its finding."),
};

#define SUBJECT_TAGS                                               \
	(IBS_BIT(IBS_TAG_KIND) | IBS_BIT(IBS_TAG_SEVERITY) |       \
	 IBS_BIT(IBS_TAG_DEVICE) | IBS_NODE_TAGS | IBS_PEER_TAGS | \
	 IBS_BIT(IBS_TAG_PORT))

const struct ibs_record_def ibs_finding_record = {
	.name = "ib_finding",
	.help = "An active finding, in every sweep, with the tags of its "
		"subject.",
	.tags = SUBJECT_TAGS,
	.groups = { { &fields[ACTIVE], 4 }, { job_fields, JOB_FIELD_COUNT } },
};

const struct ibs_record_def ibs_event_record = {
	.name = "ib_event",
	.help = "A finding being raised or cleared, or another change; once.",
	.tags = SUBJECT_TAGS | IBS_BIT(IBS_TAG_ACTION),
	.groups = { { &fields[MESSAGE], 2 } },
};

const struct ibs_record_def ibs_alarm_record = {
	.name = "ib_alarm",
	.help = "A finding that has been notified, in every sweep until its "
		"all-clear. Alert on this to be paged once for each fault. "
		"With `--alarm-by-cable`, `kind` may be `cable_fault`.",
	.tags = SUBJECT_TAGS,
	.groups = { { alarm_fields, ALARM_FIELD_COUNT } },
};

/*
 * An alarm keeps the kind and end under which its collector first met it. With
 * this, two collectors agree on its tags, however each met the cable.
 */
static bool goes_by_cable(const struct ibs_walk *walk,
			  const struct ibs_record_def *def,
			  const struct ibs_finding *finding)
{
	return def == &ibs_alarm_record &&
	       walk->report->options->alarm_by_cable &&
	       !finding->subject.local && ibs_kind_is_of_cable(finding->kind);
}

static struct ibs_record *begin(struct ibs_walk *walk,
				const struct ibs_record_def *def,
				const struct ibs_finding *finding)
{
	const struct ibs_subject *at = &finding->subject;
	bool by_cable = goes_by_cable(walk, def, finding);
	bool turned = by_cable && !ibs_subject_leads(at);
	const struct ibs_place *place = turned ? &at->peer : &at->place;
	const struct ibs_place *peer = turned ? &at->place : &at->peer;
	int64_t now_ns = walk->report->finished_ns;
	struct ibs_record *record =
		finding->subject.local ?
			ibs_walk_begin(walk, def, now_ns) :
			ibs_walk_begin_fabric(walk, def, now_ns);

	record->finding = finding;
	record->tags[IBS_TAG_KIND] =
		by_cable ? "cable_fault" : ibs_kind_name(finding->kind);
	record->tags[IBS_TAG_SEVERITY] = ibs_severity_name(finding->severity);
	if (place->name[0] && finding->subject.local)
		record->tags[IBS_TAG_DEVICE] = place->name;
	else if (place->name[0])
		ibs_record_node(record, place->name, place->guid, place->type);
	if (place->port)
		ibs_record_tag_number(record, IBS_TAG_PORT, place->port);
	if (peer->name[0] && finding->subject.local)
		record->tags[IBS_TAG_PEER] = peer->name;
	else if (peer->name[0])
		ibs_record_peer(record, peer->name, peer->guid, peer->port);
	return record;
}

static int emit_finding(struct ibs_walk *walk,
			const struct ibs_finding *finding)
{
	struct ibs_record *record = begin(walk, &ibs_finding_record, finding);

	ibs_record_integer(record, &fields[ACTIVE], finding->active);
	ibs_record_real(record, &fields[VALUE], finding->value);
	ibs_record_integer(record, &fields[SINCE], finding->since_s);
	ibs_record_text(record, &fields[MESSAGE], finding->message);
	ibs_record_text(record, &job_fields[JOBS], finding->jobs);
	if (finding->jobs)
		ibs_record_integer(record, &job_fields[JOB_COUNT],
				   finding->job_count);
	return ibs_walk_emit(walk);
}

static struct ibs_record *begin_event(struct ibs_walk *walk,
				      const struct ibs_finding *finding,
				      const char *message)
{
	struct ibs_record *record = begin(walk, &ibs_event_record, finding);
	bool cleared = ibs_finding_cleared(finding);
	bool held = finding->kind == IBS_NOTIFICATIONS_HELD;

	record->tags[IBS_TAG_ACTION] = cleared ? "cleared" : "raised";
	ibs_record_integer(record, &fields[COUNT],
			   held ? (int64_t)finding->value : 1);
	ibs_record_text(record, &fields[MESSAGE], message);
	return record;
}

static uint32_t companions_of(const struct ibs_finding *finding)
{
	return finding->active ? finding->companions : 0;
}

static bool notifies_with_event(const struct ibs_finding *finding)
{
	return finding->notify && finding->changed && !companions_of(finding);
}

static int emit_event(struct ibs_walk *walk, const struct ibs_finding *finding)
{
	begin_event(walk, finding, finding->message)->notify =
		notifies_with_event(finding);
	return ibs_walk_emit(walk);
}

/* One that comes later than its event, or says more. */
static int emit_notification(struct ibs_walk *walk,
			     const struct ibs_finding *finding)
{
	uint32_t more = companions_of(finding);
	char message[IBS_MESSAGE_SIZE + 64];

	snprintf(message, sizeof(message),
		 "%s The host has lost %u more link%s.", finding->message, more,
		 ibs_plural(more));

	struct ibs_record *record =
		begin_event(walk, finding, more ? message : finding->message);

	record->notify = record->notify_only = true;
	return ibs_walk_emit(walk);
}

/* Its severity is the one that was sent, so that the series stays the same. */
static int emit_alarm(struct ibs_walk *walk, const struct ibs_finding *finding,
		      bool open)
{
	struct ibs_record *record = begin(walk, &ibs_alarm_record, finding);
	unsigned level = open ? finding->alarm.sent : finding->withdrawn;

	record->tags[IBS_TAG_SEVERITY] = ibs_severity_name(level - 1);
	ibs_record_integer(record, &alarm_fields[ALARM_OPEN], open);
	ibs_record_text(record, &alarm_fields[ALARM_MESSAGE], finding->message);
	return ibs_walk_emit(walk);
}

/* What was reported before it was muted is also reported as over. */
static bool has_record(const struct ibs_finding *finding)
{
	return finding->active ?
		       !finding->muted :
		       ibs_finding_cleared(finding) && finding->changed;
}

int ibs_walk_findings(struct ibs_walk *walk)
{
	const struct ibs_finding_list *list = &walk->report->findings;
	bool ends_first = walk->report->options->alarm_by_cable;
	int rc = 0;

	/* A cable's alarms share their tags, and InfluxDB keeps the last. */
	for (uint32_t i = 0; ends_first && i < list->count && !rc; i++)
		if (list->items[i].withdrawn)
			rc = emit_alarm(walk, &list->items[i], false);
	for (uint32_t i = 0; i < list->count && !rc; i++) {
		const struct ibs_finding *finding = &list->items[i];

		if (finding->changed)
			rc = emit_event(walk, finding);
		if (!rc && finding->notify && !notifies_with_event(finding))
			rc = emit_notification(walk, finding);
		if (!rc && has_record(finding))
			rc = emit_finding(walk, finding);
		if (!rc && finding->withdrawn && !ends_first)
			rc = emit_alarm(walk, finding, false);
		if (!rc && finding->alarm.sent)
			rc = emit_alarm(walk, finding, true);
	}
	return rc;
}
