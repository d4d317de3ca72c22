/*
 * What a scrape should show now. Prometheus sees only what is there when it
 * looks, so the board keeps records that do not come in every sweep, and
 * events.
 */
#ifndef IBS_PROMETHEUS_BOARD_H
#define IBS_PROMETHEUS_BOARD_H

#include "base/index.h"
#include "model/report.h"
#include "output/record.h"

#define IBS_BOARD_LINE_SIZE 16384

/* Zero-initialise. */
struct ibs_board {
	struct ibs_grid *grids; /* as in ibs_record_defs */
	uint32_t grid_count;
	uint64_t sweep;
	int64_t now_ns, before_ns; /* when this sweep ended, and the last */
	const struct ibs_report *report;
	struct ibs_index cards; /* the keys of this host's devices and ports */
	bool starved;
};

/* Takes in a sweep. After -ENOMEM some series are missing, but none is wrong.
 */
int ibs_board_update(struct ibs_board *board, const struct ibs_report *report);

/* The same in steps, for records that come from elsewhere. */
void ibs_board_begin(struct ibs_board *board, const struct ibs_report *report);
ibs_visitor ibs_board_put;
int ibs_board_end(struct ibs_board *board);

/* Gets one line with its newline. Returns 0 to go on, or what the writer is to.
 */
typedef int ibs_line_taker(void *context, const char *line, size_t length);

/* Prometheus's text format, without timestamps. */
int ibs_board_write_text(const struct ibs_board *board, ibs_line_taker *take,
			 void *context);

/*
 * Line protocol of the measurement "ibsweep", with a field for each metric and
 * a string field for each label. contrib/telegraf/prometheus.conf serves it.
 */
int ibs_board_write_influx(const struct ibs_board *board, ibs_line_taker *take,
			   void *context);

void ibs_board_release(struct ibs_board *board);

#endif
