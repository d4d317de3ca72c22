#include "analysis/jobs/blame.h"

#include "analysis/jobs/job_load.h"
#include "analysis/ledger/totals.h"

/* Shares of the full port's traffic: of a job that feeds it; of an idle one. */
#define FEEDING 0.1
#define IDLE 0.001

static struct ibs_phrase phrase_jobs(const struct ibs_roll *jobs)
{
	return ibs_phrase("job%s %s", ibs_plural(jobs->count),
			  ibs_phrase_roll(jobs).text);
}

/* The job that can send half of the load, if all others together cannot. */
static uint32_t find_culprit(const struct ibs_placement *placement,
			     uint32_t egress, double load_bps)
{
	uint32_t most = IBS_NONE;
	double most_bps = 0, all_bps = 0;

	for (uint32_t job = 0; job < placement->jobs.count; job++) {
		double bps =
			placement->touched[job] ?
				ibs_job_supply_bps(placement, job, egress) :
				0;

		all_bps += bps;
		if (bps > most_bps) {
			most_bps = bps;
			most = job;
		}
	}
	return most_bps >= load_bps / 2 && all_bps - most_bps < load_bps / 2 ?
		       most :
		       IBS_NONE;
}

/* Between switches a job may take other ways, and others may send as well. */
static struct ibs_phrase phrase_feeders(const struct ibs_roll *feeders,
					bool singled_out, bool to_switch)
{
	if (!feeders->count)
		return ibs_phrase("no job's hosts send enough to feed it");
	return ibs_phrase("%s %s it", phrase_jobs(feeders).text,
			  !singled_out ? "may feed" :
			  to_switch    ? "probably feeds" :
					 "feeds");
}

struct ibs_blame ibs_blame_jobs(const struct ibs_placement *placement,
				uint32_t egress)
{
	const struct ibs_fabric *fabric =
		placement ? placement->site.fabric : NULL;
	struct ibs_roll feeders = { "" }, victims = { "" };
	struct ibs_blame blame = { { "" } };
	struct ibs_footprint jam;

	if (!fabric || fabric->graph->ports[egress].peer == IBS_NONE)
		return blame;
	ibs_footprint_of_jam(&jam, &placement->site, egress);
	ibs_placement_touch(placement, &jam);

	double load_bps = ibs_port_xmit_bps(fabric, egress);
	uint32_t culprit = find_culprit(placement, egress, load_bps);
	bool to_switch = ibs_graph_on_switch(fabric->graph,
					     fabric->graph->ports[egress].peer);

	for (uint32_t i = 0; i < placement->jobs.count; i++) {
		const struct ibs_job *job = &placement->jobs.items[i];

		if (!placement->touched[i])
			continue;
		if (culprit != IBS_NONE ?
			    i == culprit :
			    !(ibs_job_supply_bps(placement, i, egress) <
			      FEEDING * load_bps))
			ibs_roll_add(&feeders, job->id);
		else if (!(job->xmit_bps + job->rcv_bps < IDLE * load_bps))
			ibs_roll_add(&victims, job->id);
	}
	if (!feeders.count && !victims.count)
		return blame;
	blame.singled_out = culprit != IBS_NONE;
	blame.clause = ibs_phrase(
		"; %s%s",
		phrase_feeders(&feeders, blame.singled_out, to_switch).text,
		victims.count ? ibs_phrase(", and %s may be held back",
					   phrase_jobs(&victims).text)
					.text :
				"");
	return blame;
}
