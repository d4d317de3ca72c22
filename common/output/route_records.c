/* ib_routes. */
#include "output/table.h"

#include "model/routes.h"

enum {
	CHECKED,
	UNCHECKED,
	MISSING,
	LOOPS,
	CREDIT_LOOPS,
	MAX_HOPS,
	TABLES_AGE,
	FIELD_COUNT,
};

static const struct ibs_field fields[FIELD_COUNT] = {
	[CHECKED] = IBS_FIELD("routes_checked", IBS_INTEGER, "pairs",
			      "Pairs of HCA ports whose route was followed to "
			      "its end. Each direction counts."),
	[UNCHECKED] = IBS_FIELD(
		"routes_unchecked", IBS_INTEGER, "pairs",
		"Further pairs, whose route meets a table that could not be "
		"read or a link that is not active, or with a host that is new "
		"or shares its LID."),
	[MISSING] = IBS_FIELD("routes_missing", IBS_INTEGER, "pairs",
			      "Pairs whose route breaks off, or ends at "
			      "another node."),
	[LOOPS] = IBS_FIELD("route_loops", IBS_INTEGER, "pairs",
			    "Pairs whose route goes round in a circle."),
	[CREDIT_LOOPS] = IBS_FIELD(
		"credit_loops", IBS_INTEGER, "loops",
		"Confirmed credit loops; the search ends at the first. Absent "
		"if service levels could not be had."),
	[MAX_HOPS] = IBS_FIELD("max_hops", IBS_INTEGER, "links",
			       "The longest route that arrives, with the links "
			       "of both hosts."),
	[TABLES_AGE] = IBS_FIELD("tables_age_seconds", IBS_REAL, "s",
				 "Time since the reading of all tables began "
				 "that these figures rest on."),
};

const struct ibs_record_def ibs_routes_record = {
	.name = "ib_routes",
	.help = "With --routes: the latest check of the forwarding tables, "
		"once there has been one.",
	.tags = IBS_BIT(IBS_TAG_FABRIC),
	.groups = { { fields, FIELD_COUNT } },
};

int ibs_walk_routes(struct ibs_walk *walk)
{
	const struct ibs_fabric *fabric = walk->report->fabric;
	int64_t now_ns = walk->report->finished_ns;

	if (!fabric || !fabric->routes ||
	    !fabric->routes->verdict.totals.read_ns)
		return 0;

	const struct ibs_route_totals *totals = &fabric->routes->verdict.totals;
	struct ibs_record *record =
		ibs_walk_begin_fabric(walk, &ibs_routes_record, now_ns);
	bool has_loop = totals->credit == IBS_CYCLE_IN_ONE_LANE;

	ibs_record_integer(record, &fields[CHECKED], (int64_t)totals->checked);
	ibs_record_integer(record, &fields[UNCHECKED],
			   (int64_t)totals->unchecked);
	if (totals->checked || !totals->unchecked) {
		ibs_record_integer(record, &fields[MISSING],
				   (int64_t)totals->missing);
		ibs_record_integer(record, &fields[LOOPS],
				   (int64_t)totals->looping);
	}
	if (has_loop ||
	    (totals->credit != IBS_CYCLES_UNKNOWN && !totals->unchecked))
		ibs_record_integer(record, &fields[CREDIT_LOOPS], has_loop);
	ibs_record_nonzero(record, &fields[MAX_HOPS], totals->max_hops);
	ibs_record_real(record, &fields[TABLES_AGE],
			ibs_seconds(now_ns - totals->read_ns));
	return ibs_walk_emit(walk);
}
