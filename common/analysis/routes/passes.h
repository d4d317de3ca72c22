/*
 * Decides when tables are read. A pass reads all of them, or else the blocks of
 * some LIDs on all switches. Changes during a pass wait for the next, so that a
 * fabric that never rests still gets checked.
 */
#ifndef IBS_ROUTES_PASSES_H
#define IBS_ROUTES_PASSES_H

#include "model/options.h"
#include "model/route_trace.h"

/* Zero-initialise. */
struct ibs_passes {
	struct ibs_pieces used; /* the top, and blocks with a node's LID */
	bool under_way, is_full;
	bool catching_up; /* see ibs_pass_catch_up() */
	int64_t began_ns;
	int64_t read_ns, rested_ns; /* the last full one began, and ended */

	/* What the next pass is for. */
	int64_t wanted_ns; /* since when there is to be one, or 0 */
	bool wants_all;

	bool surveyed; /* every switch has a table, as of these link_changes: */
	uint32_t link_changes;
	uint64_t trunk_print, host_print, master_guid;
	int64_t upset_ns; /* when trunks or the master last changed, or 0 */
};

/* Time for the manager to act on a change, or to finish writing. */
int64_t ibs_settling_ns(const struct ibs_options *options);

/*
 * Gives new switches their tables, and notes what has changed. Unless
 * @tables_in_use, it frees those of forgotten ones. Returns 0 or -ENOMEM.
 */
int ibs_passes_survey(struct ibs_passes *passes, struct ibs_fabric *fabric,
		      bool tables_in_use, int64_t now_ns);

/* The port GUID of a master that answered in this sweep, or 0. */
uint64_t ibs_answering_master(const struct ibs_fabric *fabric);

/* Has the block of @lid read on all switches. */
void ibs_passes_doubt(struct ibs_routes *routes, unsigned lid);

void ibs_pass_begin_if_due(struct ibs_passes *passes, struct ibs_fabric *fabric,
			   const struct ibs_options *options, int64_t now_ns);

/*
 * A node whose entries are older than its last change waits for the next pass.
 * If it is behind a hole, nothing would speak of it, so they are read at once.
 */
void ibs_pass_catch_up(struct ibs_passes *passes, struct ibs_fabric *fabric);

/* Returns whether that reading is over now. */
bool ibs_pass_has_caught_up(struct ibs_passes *passes,
			    const struct ibs_fabric *fabric);

/* Returns whether the pass that was under way is over now. */
bool ibs_pass_end_if_read(struct ibs_passes *passes, struct ibs_fabric *fabric,
			  int64_t now_ns);

#endif
