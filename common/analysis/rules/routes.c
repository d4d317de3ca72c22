/* The rules on forwarding tables. analysis/routes has done the work. */
#include "analysis/rules/rule.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "model/routes.h"

/* With more, the message would have no room for its remedy. */
#define NAMES_SIZE 360

#define REROUTE "have the subnet manager route again, and read its log"

static struct ibs_phrase name_of(const struct ibs_fabric *fabric, uint64_t guid,
				 unsigned port)
{
	uint32_t node = ibs_graph_find(fabric->graph, guid);
	char text[IBS_GUID_TEXT_SIZE];

	if (node == IBS_NONE)
		return ibs_phrase("%s", ibs_text_guid(text, guid));

	struct ibs_place place = ibs_fabric_place(fabric, node, port);

	return ibs_phrase_node(&place);
}

static struct ibs_phrase harm_of(const struct ibs_route_verdict *verdict,
				 const struct ibs_route_fault *fault)
{
	uint32_t others = fault->destinations - 1;
	struct ibs_phrase more = { "" };

	if (others)
		more = ibs_phrase(", and fails %u more destination%s", others,
				  ibs_plural(others));
	if (!fault->pairs)
		return ibs_phrase(
			"%s, which cuts no pair of HCA ports but keeps "
			"counters from being read",
			more.text);
	return ibs_phrase("%s, which cuts %s%" PRIu64 " pair%s of HCA ports",
			  more.text, verdict->all_counted ? "" : "at least ",
			  fault->pairs, ibs_plural(fault->pairs));
}

static struct ibs_phrase error_of(const struct ibs_route_fault *fault)
{
	if (fault->example.end == IBS_ROUTE_CIRCLES)
		return ibs_phrase("round a loop, by port %u", fault->out);
	if (fault->example.end == IBS_ROUTE_UNCABLED)
		return ibs_phrase("to port %u, where there is no link",
				  fault->out);
	return fault->out ?
		       ibs_phrase("to another node, at port %u", fault->out) :
		       ibs_phrase("to itself");
}

static void raise_broken(const struct ibs_fabric *fabric,
			 struct ibs_finding_store *store,
			 struct ibs_claim *claim,
			 const struct ibs_route_fault *fault)
{
	const struct ibs_route_example *example = &fault->example;
	struct ibs_phrase at = ibs_phrase_node(&claim->subject.place);
	struct ibs_phrase to = name_of(fabric, example->to, example->to_port);
	struct ibs_phrase harm = harm_of(&fabric->routes->verdict, fault);

	claim->id.owner = fault->guid;
	claim->value = (double)fault->pairs;
	claim->severity = fault->pairs ? IBS_CRITICAL : IBS_WARNING;
	if (fault->culprits > 1)
		ibs_store_raise(store, claim,
				"The routes to %s (LID %u) on the switch %s "
				"break off at %u switches%s: " REROUTE ".",
				to.text, example->lid, at.text, fault->culprits,
				harm.text);
	else if (example->end == IBS_ROUTE_NO_ENTRY)
		ibs_store_raise(
			store, claim,
			"The switch %s has no route to %s (LID %u)%s: " REROUTE
			".",
			at.text, to.text, example->lid, harm.text);
	else
		ibs_store_raise(store, claim,
				"The switch %s sends packets for %s (LID %u) "
				"%s%s: " REROUTE ".",
				at.text, to.text, example->lid,
				error_of(fault).text, harm.text);
}

/* From the switch of the finding, in the direction of the packets. */
static void list_cycle(const struct ibs_fabric *fabric,
		       const struct ibs_cycle *loop, uint64_t first_guid,
		       char names[NAMES_SIZE])
{
	const size_t reserve = sizeof(" and 64 more");
	unsigned first = 0;
	size_t used = 0;

	while (loop->turns[first].passages[0].guid != first_guid)
		first++;
	for (unsigned i = 0; i < loop->count; i++) {
		const struct ibs_passage *at =
			&loop->turns[(first + i) % loop->count].passages[0];
		struct ibs_phrase next =
			ibs_phrase("%s%s port %u", i ? ", " : "",
				   name_of(fabric, at->guid, 0).text, at->out);

		if (used + strlen(next.text) + reserve > NAMES_SIZE) {
			snprintf(names + used, NAMES_SIZE - used,
				 " and %u more", loop->count - i);
			return;
		}
		used += (size_t)snprintf(names + used, NAMES_SIZE - used, "%s",
					 next.text);
	}
}

static void raise_credit_loop(const struct ibs_fabric *fabric,
			      struct ibs_finding_store *store,
			      struct ibs_claim *claim)
{
	const struct ibs_cycle *loop = &fabric->routes->verdict.loop;
	char names[NAMES_SIZE];

	list_cycle(fabric, loop, claim->subject.place.guid, names);
	claim->severity = IBS_CRITICAL;
	claim->value = loop->count;
	ibs_store_raise(store, claim,
			"Routes form a credit loop through %s, which can "
			"deadlock the fabric under load: check in the subnet "
			"manager's log that its routing engine suits this "
			"topology and has not fallen back to minhop.",
			names);
}

static void raise_imbalance(struct ibs_finding_store *store,
			    struct ibs_claim *claim,
			    const struct ibs_route_fault *fault)
{
	double mean = (double)fault->upward / fault->uplinks;
	struct ibs_phrase others = { "" };

	if (fault->others)
		others = ibs_phrase(", and %u more switch%s uneven too",
				    fault->others,
				    fault->others == 1 ? " is" : "es are");
	claim->severity = IBS_WARNING;
	claim->value = fault->load / mean;
	ibs_store_raise(store, claim,
			"The switch %s routes %u HCA LIDs by port %u, against "
			"a mean of %.1f on its %u uplinks%s: have the subnet "
			"manager route again, and check its routing engine.",
			ibs_phrase_node(&claim->subject.place).text,
			fault->load, fault->out, mean, fault->uplinks,
			others.text);
}

static bool was_checked(const struct ibs_fabric *fabric,
			const struct ibs_finding *finding)
{
	const struct ibs_route_verdict *verdict = &fabric->routes->verdict;
	const struct ibs_target *at =
		ibs_switch_by_guid(fabric, finding->subject.place.guid);
	const struct ibs_route_fault *former = ibs_route_faults_find(
		&verdict->former, finding->kind, finding->subject.place.guid);

	if (!verdict->complete && !(former && former->mended))
		return false;
	if (finding->kind == IBS_CREDIT_LOOP)
		return verdict->credit_checked;
	if (finding->kind == IBS_ROUTE_IMBALANCE && !verdict->balance_checked)
		return false;
	return !at || (at->track.routable && at->track.read_lid);
}

/* Credit loops and imbalance come from the engine: the fabric has one each. */
void ibs_judge_routes(const struct ibs_facts *facts,
		      struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	if (!fabric->routes)
		return;
	for (uint32_t i = 0; i < store->count; i++) {
		const struct ibs_finding *finding = &store->items[i];

		if (ibs_kind_is_of_tables(finding->kind) &&
		    !was_checked(fabric, finding))
			ibs_store_mark_unknown(store, finding->kind,
					       finding->id);
	}

	const struct ibs_route_faults *faults = &fabric->routes->verdict.faults;

	for (uint32_t i = 0; i < faults->count; i++) {
		const struct ibs_route_fault *fault = &faults->items[i];
		const struct ibs_target *at =
			ibs_switch_by_guid(fabric, fault->guid);

		if (!at)
			continue;

		struct ibs_claim claim = {
			fault->kind,
			.subject = ibs_subject_node(fabric, at->node),
		};

		if (fault->kind == IBS_CREDIT_LOOP)
			raise_credit_loop(fabric, store, &claim);
		else if (fault->kind == IBS_ROUTE_IMBALANCE)
			raise_imbalance(store, &claim, fault);
		else
			raise_broken(fabric, store, &claim, fault);
	}
}
