#include "state/finding_state.h"

#include <string.h>

#include "model/graph.h"
#include "model/host.h"

#define OWNER struct ibs_finding
static const struct ibs_member members[] = {
	IBS_UP_TO("severity", severity, IBS_CRITICAL),
	IBS_FLAG("active", active),
	IBS_SIGNED("since", since_s),
	IBS_GUID("id", id.owner),
	IBS_NUMBER("id_port", id.port),
	IBS_STRING("name", subject.place.name),
	IBS_GUID("guid", subject.place.guid),
	IBS_NUMBER("port", subject.place.port),
	IBS_UP_TO("type", subject.place.type, IBS_NODE_TYPE_COUNT - 1),
	IBS_STRING("peer", subject.peer.name),
	IBS_GUID("peer_guid", subject.peer.guid),
	IBS_NUMBER("peer_port", subject.peer.port),
	IBS_UP_TO("peer_type", subject.peer.type, IBS_NODE_TYPE_COUNT - 1),
	IBS_FLAG("all_planes", subject.all_planes),
	IBS_FLOAT("value", value),
	IBS_TIME("raised_age", raised_ns),
	IBS_TIME("true_age", true_ns),
	IBS_TIME("severe_age", severe_ns),
	IBS_FLAG("reported", reported),
	IBS_NUMBER("companions", companions),
	IBS_UP_TO("alarm_level", alarm.level, IBS_SEVERITY_COUNT),
	IBS_UP_TO("alarm_sent", alarm.sent, IBS_SEVERITY_COUNT),
	IBS_TIME("alarm_close_age", alarm.close_ns),
	IBS_FLAG("announced", alarm.announced),
	IBS_FLAG("chained", alarm.chained),
	IBS_FLAG("blinds", alarm.blinds),
	IBS_FLAG("held", alarm.held),
	IBS_TIME("wave_age", wave.wave_ns),
	IBS_TIME("wave_fell_age", wave.fell_ns),
	IBS_TIME("wave_back_age", wave.back_ns),
	IBS_TIME("wave_boot_age", wave.boot_ns),
	IBS_NUMBER("wave_downs", wave.downs),
	IBS_FLAG("wave_stayed", wave.stayed),
	IBS_FLAG("wave_waiting", wave.waiting),
	IBS_FLAG("wave_lone", wave.lone),
	IBS_FLAG("wave_told", wave.told),
	IBS_FLAG("wave_left_behind", wave.left_behind),
	IBS_FLAG("wave_leads", wave.leads),
	IBS_STRING("message", message),
	{ NULL },
};
#undef OWNER

void ibs_findings_save(struct ibs_state_writer *writer,
		       const struct ibs_finding_store *store, bool local)
{
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (finding->subject.local != local ||
		    !ibs_finding_lasts(finding))
			continue;
		ibs_state_add_record(writer, "finding");
		ibs_state_add_key(writer, "kind");
		ibs_state_add_text(writer, ibs_kind_name(finding->kind));
		ibs_members_save(writer, members, finding);
	}
}

static bool is_left_out(const struct ibs_options *options,
			const struct ibs_subject *subject)
{
	const struct ibs_place *at = &subject->place;

	if (!subject->local || !*at->name)
		return false;
	return at->port ? !ibs_port_selected(options, at->name, at->port) :
			  !ibs_device_selected(options, at->name);
}

static void restore_finding(struct ibs_state_reader *reader,
			    struct ibs_finding_store *store, bool local)
{
	const char *kind = ibs_state_value(reader, "kind");
	struct ibs_finding finding = {
		.kind = kind ? ibs_kind_parse(kind, strlen(kind)) :
			       IBS_KIND_COUNT,
		.subject.local = local,
	};

	/* A later release may have more kinds. */
	if (finding.kind == IBS_KIND_COUNT)
		return;
	ibs_members_restore(reader, members, &finding);
	if (finding.alarm.announced && !finding.alarm.sent)
		finding.alarm.sent = (uint8_t)(finding.severity + 1);
	if (finding.active && !ibs_kind_has_state(finding.kind))
		ibs_state_reject(reader, "has an event that is active");
	/* It is not held for a port that is no longer asked about. */
	if (is_left_out(reader->options, &finding.subject))
		finding.true_ns -= ibs_ns(reader->options->hold_s);
	/* One that does not fit is only raised again. */
	if (store && !reader->rc)
		ibs_store_restore(store, &finding);
}

void ibs_findings_restore(struct ibs_state_reader *reader,
			  struct ibs_finding_store *store, bool local)
{
	for (ibs_state_rewind(reader); ibs_state_next(reader);)
		if (ibs_state_is(reader, "finding"))
			restore_finding(reader, store, local);
}
