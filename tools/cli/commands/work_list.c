#include "work_list.h"

#include <stdio.h>

#include "../console.h"
#include "../format/rows.h"
#include "../view.h"

static void put_place(struct ibs_rows *rows, const char *name_key,
		      const char *prefix, const struct ibs_place *place)
{
	char key[32];

	ibs_rows_text(rows, name_key, place->name);
	snprintf(key, sizeof(key), "%sport", prefix);
	ibs_rows_count(rows, key, place->port ? (int64_t)place->port : -1);
	snprintf(key, sizeof(key), "%slabel", prefix);
	ibs_rows_label(rows, key, place->label);
}

static void put_task(void *context, const struct ibs_task *task)
{
	struct ibs_rows *rows = context;

	ibs_rows_begin(rows);
	ibs_rows_text(rows, "action", task->action);
	ibs_rows_text(rows, "severity", ibs_severity_name(task->severity));
	ibs_rows_text(rows, "kind", ibs_kind_name(task->kind));
	put_place(rows, "node", "", &task->ends[0]);
	put_place(rows, "peer", "peer_", &task->ends[1]);
	ibs_rows_text(rows, "serial", task->serial);
	put_place(rows, "to", "to_", &task->to[0]);
	put_place(rows, "other", "other_", &task->to[1]);
	ibs_rows_text(rows, "other_serial", task->to_serial);
	ibs_rows_text(rows, "instruction", task->instruction);
	ibs_rows_end(rows);
}

void ibs_work_list_print(const struct ibs_report *report, bool json)
{
	struct ibs_rows rows = { json ? IBS_AS_JSON : IBS_AS_CSV_HEADER };
	uint32_t others = 0;

	if (json)
		ibs_json_open(&rows.json, NULL, '[');
	else
		put_task(&rows, &(struct ibs_task){ 0 });
	ibs_must(ibs_work_list(report, put_task, &rows));
	if (json)
		ibs_json_close(&rows.json, ']');
	for (uint32_t i = 0; i < report->findings.count; i++) {
		const struct ibs_finding *finding = &report->findings.items[i];

		if (!ibs_finding_shown(finding))
			continue;
		if (finding->kind == IBS_PLAN_MISMATCH)
			ibs_complain("%s", finding->message);
		else
			others += !ibs_finding_action(finding);
	}
	if (others)
		ibs_complain(
			"%u finding%s no work on hardware; see ibsweep check",
			others, others == 1 ? " needs" : "s need");
}
