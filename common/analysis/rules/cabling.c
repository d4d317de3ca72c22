/* Words as findings the differences from the plan, or else from the past. */
#include "analysis/rules/rule.h"

#include "analysis/topology/cabling.h"
#include "base/text.h"

/* A new node gets so long to settle, which would raise its finding anew. */
#define SETTLING_GRACES 10

/* A port of the expected graph, by the name that its node has now if any. */
static struct ibs_phrase phrase_expected(const struct ibs_fabric *fabric,
					 uint32_t port)
{
	const struct ibs_port *planned = &fabric->expected->ports[port];
	const struct ibs_node *node = &fabric->expected->nodes[planned->node];
	uint32_t found = fabric->cabling.found_node[planned->node];
	char guid[IBS_GUID_TEXT_SIZE];
	const char *name = node->description[0] ?
				   node->description :
				   ibs_text_guid(guid, node->guid);

	if (found == IBS_NONE)
		return ibs_phrase(
			"%s port %s", name,
			ibs_graph_port_text(fabric->expected, port).text);

	struct ibs_place place =
		ibs_fabric_place(fabric, found, planned->number);

	return ibs_phrase_end(&place);
}

static struct ibs_finding_id id_of_cable(const struct ibs_fabric *fabric,
					 uint32_t port)
{
	return ibs_id_of_link(fabric->graph,
			      ibs_cable_of(fabric->planes, port));
}

/* How the plan is made to accept what was found at its @port. */
static struct ibs_phrase phrase_acceptance(const struct ibs_fabric *fabric,
					   uint32_t port)
{
	if (!fabric->plan.graph)
		return ibs_phrase("save the topology again");
	return ibs_phrase("correct line %u of the plan",
			  fabric->plan.lines[port]);
}

static void raise_moved(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric,
			const struct ibs_difference *difference)
{
	uint32_t meant = fabric->expected->ports[difference->expected].peer;
	const struct ibs_port *planned = &fabric->expected->ports[meant];
	uint32_t left = ibs_graph_port(
		fabric->graph, fabric->cabling.found_node[planned->node],
		planned->number);
	struct ibs_claim claim = { IBS_MISCABLED,
				   IBS_WARNING,
				   id_of_cable(fabric, difference->found),
				   ibs_subject_port(fabric, difference->found),
				   planned->number,
				   ibs_subject_cable(fabric,
						     difference->found) };

	ibs_store_raise(
		store, &claim,
		"%s should be cabled to %s, but is cabled to %s: move the "
		"cable, or %s.",
		ibs_phrase_end(&claim.subject.place).text,
		phrase_expected(fabric, meant).text,
		ibs_phrase_end(&claim.subject.peer).text,
		phrase_acceptance(fabric, meant).text);
	/* The link was down while somebody moved it. */
	ibs_store_supersede(store, IBS_LINK_DOWN, claim.id);
	if (left != IBS_NONE)
		ibs_store_supersede(store, IBS_LINK_DOWN,
				    ibs_id_of_port(fabric->graph, left));
}

static void raise_extra(struct ibs_finding_store *store,
			const struct ibs_fabric *fabric, uint32_t port)
{
	if (!ibs_graph_leads(fabric->graph, port))
		port = fabric->graph->ports[port].peer;

	struct ibs_claim claim = { IBS_LINK_UNEXPECTED,
				   IBS_INFO,
				   id_of_cable(fabric, port),
				   ibs_subject_port(fabric, port),
				   1,
				   ibs_subject_cable(fabric, port) };

	ibs_store_raise(store, &claim,
			"The %s is not in the expected topology: remove it if "
			"it is wrong, then save the topology again.",
			ibs_phrase_link(&claim.subject).text);
}

static void raise_replaced(struct ibs_finding_store *store,
			   const struct ibs_fabric *fabric, uint32_t node,
			   uint64_t old_guid, const char *old_name)
{
	struct ibs_claim claim = { IBS_NODE_REPLACED,
				   IBS_INFO,
				   { old_guid, 0 },
				   ibs_subject_node(fabric, node),
				   1,
				   ibs_subject_chassis(fabric, node) };
	struct ibs_place place = claim.subject.place;
	char was[IBS_GUID_TEXT_SIZE];

	/* Even a name of its own may be that of the old one. */
	place.ambiguous = true;
	if (!ibs_guid_is_known(old_guid)) {
		ibs_store_raise(store, &claim,
				"%s is cabled as the plan's %s: give it that "
				"name, or correct the plan.",
				ibs_phrase_node(&place).text, old_name);
		return;
	}
	ibs_store_raise(
		store, &claim, "%s has taken the place of %s%s(%s): %s.",
		ibs_phrase_node(&place).text, old_name, *old_name ? " " : "",
		ibs_text_guid(was, old_guid),
		fabric->expected && !fabric->plan.graph ?
			"save the topology again, and update the name map" :
			"update the name map and any mutes that have the old "
			"GUID");
}

static void raise_swapped(struct ibs_finding_store *store,
			  const struct ibs_fabric *fabric,
			  const struct ibs_difference *difference)
{
	const struct ibs_node *old =
		&fabric->expected->nodes[difference->expected];

	raise_replaced(store, fabric, difference->found, old->guid,
		       old->description);
}

/* A card has yet to get its name, and a chassis to show all its ASICs. */
static bool is_settled(const struct ibs_fabric *fabric, uint32_t node)
{
	IBS_FOR_ASICS (asic, fabric->planes, node)
		if (fabric->graph->nodes[asic].origin != IBS_FOUND)
			return false;
	return !fabric->nodes[node].nameless;
}

/* With no dump to be saved again, only time can end the finding. */
static void judge_replacements(const struct ibs_facts *facts,
			       struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;
	int64_t settling_ns =
		ibs_ns(SETTLING_GRACES * facts->options->init_grace_s);

	for (uint32_t i = 0; i < fabric->replacements.count; i++) {
		const struct ibs_replacement *item =
			&fabric->replacements.items[i];
		uint32_t node = ibs_graph_find(fabric->graph, item->guid);

		if (item->is_part ||
		    !ibs_replacement_is_recent(item, facts->now_ns))
			continue;
		if (!is_settled(fabric, node) &&
		    facts->now_ns - item->since_ns < settling_ns)
			ibs_store_mark_unknown(
				store, IBS_NODE_REPLACED,
				(struct ibs_finding_id){ item->old_guid, 0 });
		else
			raise_replaced(store, fabric, node, item->old_guid,
				       item->old_name);
	}
}

static void raise_mismatch(struct ibs_finding_store *store,
			   const struct ibs_plan_fit *plan)
{
	struct ibs_claim claim = { IBS_PLAN_MISMATCH, IBS_WARNING,
				   .value = plan->foreign ? 1 : plan->refused };

	if (plan->foreign)
		ibs_store_raise(store, &claim, "The plan is not used, as %s.",
				plan->trouble.text);
	else
		ibs_store_raise(store, &claim,
				"%u row%s of the plan cannot be used: %s.",
				plan->refused, ibs_plural(plan->refused),
				plan->trouble.text);
}

void ibs_judge_cabling(const struct ibs_facts *facts,
		       struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;

	if (fabric->plan.foreign || fabric->plan.refused)
		raise_mismatch(store, &fabric->plan);
	/* Only a dump has the GUIDs that should be there. */
	if (!fabric->expected || fabric->plan.graph)
		judge_replacements(facts, store);
	if (!fabric->expected)
		return;
	/* Missing cables are in the graph, for the link rules to find down. */
	for (uint32_t i = 0; i < fabric->cabling.count; i++) {
		const struct ibs_difference *difference =
			&fabric->cabling.differences[i];
		uint32_t port = difference->found;

		if (difference->type == IBS_CABLE_MISSING ||
		    ibs_difference_is_inner(fabric->planes, fabric->graph,
					    fabric->expected, &fabric->cabling,
					    difference))
			continue;
		if (difference->type == IBS_NODE_SWAPPED)
			raise_swapped(store, fabric, difference);
		else if (ibs_fabric_link_state(fabric, port) == IBS_STATE_DOWN)
			ibs_store_supersede_group(store, IBS_GROUP_CABLE,
						  id_of_cable(fabric, port));
		else if (difference->type == IBS_CABLE_MOVED)
			raise_moved(store, fabric, difference);
		else
			raise_extra(store, fabric, port);
	}
}
