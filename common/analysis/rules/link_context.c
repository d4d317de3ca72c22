#include "analysis/rules/link_context.h"

#include <math.h>
#include <stdio.h>

struct ibs_claim ibs_link_claim(const struct ibs_link_context *link,
				enum ibs_kind kind, enum ibs_severity severity,
				unsigned end, double value)
{
	struct ibs_claim claim = { kind, severity, link->id, .value = value };
	struct ibs_place *place = &claim.subject.place;

	if (link->fabric) {
		claim.subject =
			ibs_subject_port(link->fabric, link->ports[end]);
		claim.whole = ibs_subject_cable(link->fabric, link->ports[end]);
		return claim;
	}
	claim.subject.local = true;
	place->port = link->hca->port;
	snprintf(place->name, sizeof(place->name), "%s", link->hca->device);
	return claim;
}

double ibs_link_watched_s(const struct ibs_link_context *link, double window_s)
{
	int64_t since_ns = link->fabric ? link->fabric->track.since_ns :
					  link->facts->host->track.since_ns;

	return fmin(window_s, ibs_seconds(link->facts->now_ns - since_ns));
}

void ibs_link_withdraw(struct ibs_finding_store *store,
		       struct ibs_finding_id id)
{
	ibs_store_withdraw_group(store, IBS_GROUP_LINK_STATE, id);
	ibs_store_withdraw_group(store, IBS_GROUP_LINK_QUALITY, id);
}

void ibs_link_withdraw_state(const struct ibs_link_context *link)
{
	ibs_store_withdraw_group(link->store, IBS_GROUP_LINK_STATE, link->id);
}
