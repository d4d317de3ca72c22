#include "output/prometheus/board.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "model/host.h"
#include "output/common_fields.h"
#include "output/end_fields.h"
#include "output/prometheus/grid.h"
#include "output/table.h"

/* As for health_ports_read: a large fabric's round takes more than a period. */
#define PATIENCE_PERIODS 3
/* Several scrapes, even at one a minute. */
#define EVENT_STAYS_NS (300 * IBS_NS_PER_S)
/* Each new text of a label is a new series in the store. */
#define FIGURES_STAY_NS (300 * IBS_NS_PER_S)

void ibs_board_begin(struct ibs_board *board, const struct ibs_report *report)
{
	uint32_t count = 0;

	while (ibs_record_defs[count])
		count++;
	if (!board->grids)
		board->grids = ibs_array_create(count, sizeof(*board->grids));
	board->grid_count = board->grids ? count : 0;
	for (uint32_t i = 0; i < board->grid_count; i++) {
		board->grids[i].def = ibs_record_defs[i];
		board->grids[i].rare_records = (uint64_t)PATIENCE_PERIODS *
					       report->options->detail_sweeps;
	}
	board->sweep++;
	board->before_ns = board->now_ns;
	board->now_ns = report->finished_ns;
	board->report = report;
	board->starved = !board->grids;
}

static struct ibs_grid *grid_of(const struct ibs_board *board,
				const struct ibs_record_def *def)
{
	for (uint32_t i = 0; i < board->grid_count; i++)
		if (board->grids[i].def == def)
			return &board->grids[i];
	return NULL;
}

static uint64_t number_in(const char *tag)
{
	return tag ? strtoull(tag, NULL, 0) : 0;
}

static void note_stay(const struct ibs_board *board, struct ibs_row *row,
		      const struct ibs_record *record)
{
	row->until_ns = 0;
	if (record->def == &ibs_event_record) {
		row->until_ns = board->now_ns + EVENT_STAYS_NS;
	} else if (record->period_ns) {
		row->until_ns =
			board->now_ns + PATIENCE_PERIODS * record->period_ns;
		row->guid = number_in(record->tags[IBS_TAG_NODE_GUID]);
		row->port = number_in(record->tags[IBS_TAG_PORT]);
		row->peer_guid = number_in(record->tags[IBS_TAG_PEER_GUID]);
		row->peer_port = number_in(record->tags[IBS_TAG_PEER_PORT]);
	}
}

static bool has_lasting_message(const struct ibs_record *record)
{
	return record->def == &ibs_finding_record ||
	       record->def == &ibs_alarm_record;
}

/* Whether the row keeps its message, which differs at most in its figures. */
static bool keeps_text(const struct ibs_board *board, struct ibs_row *row,
		       const struct ibs_record *record)
{
	if (!has_lasting_message(record) || board->report->options->in_command)
		return false;

	uint64_t wording = ibs_wording_key(record);

	if (row->sweep && row->wording == wording &&
	    board->now_ns - row->worded_ns < FIGURES_STAY_NS)
		return true;
	row->wording = wording;
	row->worded_ns = board->now_ns;
	return false;
}

/* The end of a finding or alarm must not hide its successor of the same tags.
 */
static bool is_outdone(const struct ibs_board *board, const struct ibs_row *row,
		       const struct ibs_record *record)
{
	return row->sweep == board->sweep && has_lasting_message(record) &&
	       !record->values[0].integer;
}

static int fill(struct ibs_grid *grid, const struct ibs_row *row,
		const struct ibs_record *record)
{
	struct ibs_value info = { &ibs_info_field, .integer = 1 };
	struct ibs_value time = { &ibs_timestamp_field,
				  .real = ibs_seconds(record->time_ns) };
	bool is_event = record->def == &ibs_event_record;
	int rc = 0;

	for (unsigned i = 0; i < record->count && !rc; i++)
		if (record->values[i].field->type != IBS_TEXT)
			rc = ibs_grid_set(grid, row, &record->values[i],
					  is_event);
	if (!rc && row->length > row->tags_length)
		rc = ibs_grid_set(grid, row, &info, false);
	if (!rc && (is_event || record->def == &ibs_collector_record))
		rc = ibs_grid_set(grid, row, &time, false);
	return rc;
}

static int hold_peaks(const struct ibs_board *board, struct ibs_grid *grid,
		      struct ibs_row *row, const struct ibs_record *record)
{
	/* The next turn may come half a sweep early. */
	int64_t stay_ns =
		record->period_ns - (board->now_ns - board->before_ns) / 2;
	int rc = 0;

	if (!record->period_ns ||
	    (record->def != &ibs_port_record && record->def != &ibs_hca_record))
		return 0;
	for (int i = 0; i < IBS_PEAK_COUNT && !rc; i++) {
		struct ibs_value peak = { &ibs_peak_fields[i] };
		const struct ibs_value *given =
			ibs_record_find(record, peak.field->name);

		peak.real =
			ibs_hold_peak(&row->peaks[i], given ? given->real : NAN,
				      board->now_ns, IBS_MAX(stay_ns, 1));
		if (!isnan(peak.real))
			rc = ibs_grid_set(grid, row, &peak, false);
	}
	return rc;
}

static int put(struct ibs_board *board, struct ibs_grid *grid,
	       const struct ibs_record *record)
{
	uint64_t key = ibs_subject_key(record);
	struct ibs_row *row = ibs_grid_find(grid, key);
	struct ibs_labels labels;

	if (row && is_outdone(board, row, record))
		return 0;
	ibs_labels_of(&labels, record);
	if (!row)
		row = ibs_grid_add(grid, key, &labels);
	if (!row ||
	    (!keeps_text(board, row, record) && ibs_row_label(row, &labels)))
		return -ENOMEM;
	/* A driver's files may take several records. */
	if (row->sweep != board->sweep)
		row->serial++;
	row->sweep = board->sweep;
	note_stay(board, row, record);
	return fill(grid, row, record) ? -ENOMEM :
					 hold_peaks(board, grid, row, record);
}

int ibs_board_put(void *context, const struct ibs_record *record)
{
	struct ibs_board *board = context;
	struct ibs_grid *grid = grid_of(board, record->def);

	if (grid && !record->notify_only && !record->def->of_rises &&
	    put(board, grid, record))
		board->starved = true;
	return 0;
}

/* The tags that a record of @row would have now; false if its subject is gone.
 */
static bool find_subject(struct ibs_record *record, const struct ibs_row *row,
			 const struct ibs_fabric *fabric)
{
	uint32_t node = ibs_graph_find(fabric->graph, row->guid);

	if (node == IBS_NONE)
		return false;
	if (!(record->def->tags & IBS_BIT(IBS_TAG_PEER))) {
		ibs_record_node(record, fabric->nodes[node].name, row->guid,
				fabric->graph->nodes[node].type);
		if (row->port)
			ibs_record_tag_number(record, IBS_TAG_PORT, row->port);
		return true;
	}

	uint32_t port = ibs_graph_port(fabric->graph, node, row->port);

	if (port == IBS_NONE || !fabric->ports[port])
		return false;
	ibs_record_port(record, fabric, port);
	/* What was read of a cable does not hold for one that leads elsewhere.
	 */
	return !record->def->of_health ||
	       (row->peer_guid == number_in(record->tags[IBS_TAG_PEER_GUID]) &&
		row->peer_port == number_in(record->tags[IBS_TAG_PEER_PORT]));
}

/* A row that waits for its next record follows names at once, for joins. */
static bool follow_subject(const struct ibs_report *report,
			   const struct ibs_record_def *def,
			   struct ibs_row *row)
{
	uint32_t texts = row->length - row->tags_length;
	struct ibs_record record;
	struct ibs_labels labels;

	ibs_record_begin(&record, def, 0);
	record.tags[IBS_TAG_FABRIC] = report->options->fabric;
	if (!report->fabric || !find_subject(&record, row, report->fabric))
		return false;
	ibs_labels_of(&labels, &record);
	if (texts > sizeof(labels.text) - labels.length)
		return false;
	memcpy(labels.text + labels.length, row->labels + row->tags_length,
	       texts);
	labels.length += texts;
	return !ibs_row_label(row, &labels);
}

static int note_card(struct ibs_board *board, const struct ibs_hca *hca)
{
	struct ibs_record record;

	ibs_record_begin(&record, &ibs_hca_record, 0);
	record.tags[IBS_TAG_DEVICE] = hca->device;

	uint64_t whole = ibs_subject_key(&record);

	ibs_record_tag_number(&record, IBS_TAG_PORT, hca->port);
	return ibs_index_put(&board->cards, whole, 0) ||
	       ibs_index_put(&board->cards, ibs_subject_key(&record), 0);
}

static void list_cards(struct ibs_board *board)
{
	const struct ibs_host *host = board->report->host;

	ibs_index_clear(&board->cards);
	for (uint32_t i = 0; host && i < host->port_count; i++)
		if (host->ports[i]->swept && note_card(board, host->ports[i]))
			board->starved = true;
}

static bool stays(void *context, const struct ibs_grid *grid,
		  struct ibs_row *row)
{
	const struct ibs_board *board = context;

	if (row->sweep == board->sweep)
		return true;
	/* A record may come a sweep after it is due. */
	if (!row->until_ns || board->before_ns >= row->until_ns)
		return false;
	if (grid->def == &ibs_hca_record || grid->def == &ibs_hca_hw_record)
		return ibs_index_get(&board->cards, row->key) != IBS_NONE;
	return !row->guid || follow_subject(board->report, grid->def, row);
}

/*
 * This host's findings have no fabric tag. For rules to tell that they are
 * fresh, there must be a timestamp without one too.
 */
static void stamp_host(struct ibs_board *board)
{
	struct ibs_record record;

	ibs_record_begin(&record, &ibs_collector_record,
			 board->now_ns + board->report->epoch_offset_ns);
	ibs_board_put(board, &record);
}

int ibs_board_end(struct ibs_board *board)
{
	if (board->report->options->source == IBS_SOURCE_ALL)
		stamp_host(board);
	list_cards(board);
	for (uint32_t i = 0; i < board->grid_count; i++)
		ibs_grid_sift(&board->grids[i], stays, board);
	board->report = NULL;
	return board->starved ? -ENOMEM : 0;
}

int ibs_board_update(struct ibs_board *board, const struct ibs_report *report)
{
	ibs_board_begin(board, report);
	ibs_report_walk(report, ibs_board_put, board);
	return ibs_board_end(board);
}

void ibs_board_release(struct ibs_board *board)
{
	for (uint32_t i = 0; i < board->grid_count; i++)
		ibs_grid_release(&board->grids[i]);
	free(board->grids);
	ibs_index_release(&board->cards);
	*board = (struct ibs_board){ 0 };
}
