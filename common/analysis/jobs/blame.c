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

/* The full port, and what the counters say of those who fill it. */
struct inquiry {
	const struct ibs_placement *placement;
	uint32_t egress, culprit;
	double load_bps;
	bool within; /* some job's traffic among its own hosts may feed it */
	bool leads_out;
};

static bool feeds_within(const struct inquiry *self, uint32_t job)
{
	if (self->culprit != IBS_NONE)
		return job == self->culprit;
	return self->placement->touched[job] &&
	       !(ibs_job_supply_bps(self->placement, job, self->egress) <
		 FEEDING * self->load_bps);
}

/* Where a surplus goes is unknown, so it counts only for want of better. */
static bool feeds(const struct inquiry *self, uint32_t job)
{
	if (self->within)
		return feeds_within(self, job);
	return self->leads_out &&
	       ibs_job_surplus_bps(self->placement, job, self->egress) >
		       FEEDING * self->load_bps;
}

/* Between switches a job may take other ways, and storage may send as well. */
static const char *how_surely(const struct inquiry *self)
{
	if (!self->within)
		return "may feed it with traffic that leaves the job";
	if (self->culprit == IBS_NONE)
		return "may feed it";
	return self->leads_out || ibs_jobless_supply_bps(self->placement) >=
					  self->load_bps / 2 ?
		       "probably feeds it" :
		       "feeds it";
}

static struct ibs_phrase phrase_feeders(const struct inquiry *self,
					const struct ibs_roll *feeders)
{
	if (feeders->count)
		return ibs_phrase("%s %s", phrase_jobs(feeders).text,
				  how_surely(self));
	return ibs_phrase("%s enough to feed it",
			  self->leads_out ? "no traffic within a job is" :
					    "no job's hosts send");
}

static struct inquiry inquire(const struct ibs_placement *placement,
			      uint32_t egress)
{
	struct inquiry self = { placement, egress };
	struct ibs_footprint jam;

	ibs_footprint_of_jam(&jam, &placement->site, egress);
	ibs_placement_touch(placement, &jam);
	self.load_bps = ibs_port_xmit_bps(placement->site.fabric, egress);
	self.culprit = find_culprit(placement, egress, self.load_bps);
	self.leads_out = ibs_may_lead_out_of_jobs(placement, egress);
	for (uint32_t i = 0; i < placement->jobs.count && !self.within; i++)
		self.within = feeds_within(&self, i);
	return self;
}

struct ibs_blame ibs_blame_jobs(const struct ibs_placement *placement,
				uint32_t egress)
{
	const struct ibs_fabric *fabric =
		placement ? placement->site.fabric : NULL;
	struct ibs_roll feeders = { "" }, victims = { "" };
	struct ibs_blame blame = { { "" } };

	if (!fabric || fabric->graph->ports[egress].peer == IBS_NONE)
		return blame;

	const struct inquiry self = inquire(placement, egress);

	for (uint32_t i = 0; i < placement->jobs.count; i++) {
		const struct ibs_job *job = &placement->jobs.items[i];

		if (feeds(&self, i))
			ibs_roll_add(&feeders, job->id);
		else if (placement->touched[i] &&
			 !(job->xmit_bps + job->rcv_bps < IDLE * self.load_bps))
			ibs_roll_add(&victims, job->id);
	}
	if (!feeders.count && !victims.count)
		return blame;
	blame.singled_out = self.culprit != IBS_NONE;
	blame.clause = ibs_phrase(
		"; %s%s", phrase_feeders(&self, &feeders).text,
		victims.count ? ibs_phrase(", and %s may be held back",
					   phrase_jobs(&victims).text)
					.text :
				"");
	return blame;
}
