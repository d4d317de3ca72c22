/* The rules on a device's temperature, and a switch's fans and supplies. */
#include "analysis/rules/rule.h"

#include "model/health.h"

static const enum ibs_kind kinds[IBS_DEVICE_FAULT_COUNT] = {
	[IBS_TOO_HOT] = IBS_DEVICE_HOT,
	[IBS_FANS_FAILED] = IBS_FAN_FAILED,
	[IBS_SUPPLIES_FAILED] = IBS_SUPPLY_FAILED,
};

struct judge {
	const struct ibs_facts *facts;
	struct ibs_finding_store *store;
	struct ibs_index
		speakers; /* from a part to the node that tells of it */
};

static struct ibs_phrase phrase_serial(const struct ibs_device *device)
{
	return *device->serial ? ibs_phrase(" (serial %s)", device->serial) :
				 (struct ibs_phrase){ "" };
}

static void raise_hot(struct ibs_finding_store *store, struct ibs_claim *claim,
		      const struct ibs_node_health *node)
{
	const struct ibs_device *device = &node->device;
	const char *step = "check the airflow in its host";

	if (node->of_switch) {
		claim->severity = IBS_CRITICAL;
		step = node->track.confirmed & IBS_BIT(IBS_FANS_FAILED) ?
			       "replace its failed fan before it shuts down" :
			       "check its airflow and the room's cooling "
			       "before it shuts down";
	}
	claim->value = device->temperature / IBS_STEPS_PER_DEGREE;
	ibs_store_raise(store, claim,
			"The chip of %s%s is at %.0f °C (limit %.0f): %s.",
			ibs_phrase_node(&claim->subject.place).text,
			phrase_serial(device).text, claim->value,
			device->hot_from / IBS_STEPS_PER_DEGREE, step);
}

/* "2, 5", where bit 0 of @set has the number @first. */
static struct ibs_phrase phrase_numbers(uint16_t set, int first)
{
	struct ibs_phrase list = { "" };

	for (; set; set &= set - 1)
		list = ibs_phrase("%s%s%d", list.text, *list.text ? ", " : "",
				  first + __builtin_ctz(set));
	return list;
}

static void raise_fans(struct ibs_finding_store *store, struct ibs_claim *claim,
		       const struct ibs_node_health *node)
{
	const struct ibs_enclosure *enclosure = &node->of_switch->enclosure;
	uint16_t failed;

	ibs_fans_failed(enclosure, &failed);

	int count = __builtin_popcount(failed);

	claim->value = count;
	ibs_store_raise(store, claim,
			"The switch %s%s has %d of %d fans stopped or too slow "
			"(tachometer%s %s): "
			"replace the fan module%s.",
			ibs_phrase_node(&claim->subject.place).text,
			phrase_serial(&node->device).text, count,
			__builtin_popcount(enclosure->fans), ibs_plural(count),
			phrase_numbers(failed, 0).text, ibs_plural(count));
}

static void raise_supplies(struct ibs_finding_store *store,
			   struct ibs_claim *claim,
			   const struct ibs_node_health *node)
{
	uint16_t failed;

	ibs_supplies_failed(&node->of_switch->enclosure, &failed);
	claim->value = __builtin_popcount(failed);
	ibs_store_raise(store, claim,
			"The switch %s%s gets no power from supply %s, and "
			"runs on the other: check "
			"its cord and its feed, then replace it.",
			ibs_phrase_node(&claim->subject.place).text,
			phrase_serial(&node->device).text,
			phrase_numbers(failed, 1).text);
}

/*
 * Each port of a card is a node with the card's one chip, and each ASIC of a
 * chassis a node with the same fans and supplies.
 */
static bool speaks(struct judge *self, uint32_t index,
		   const struct ibs_node_health *node,
		   enum ibs_device_fault fault)
{
	const struct ibs_node *own = &self->facts->fabric->graph->nodes[index];
	uint64_t key = ibs_index_key(
		own->system_guid ^ ibs_text_hash(node->device.serial), fault);

	if (!*node->device.serial ||
	    (own->type == IBS_SWITCH && fault == IBS_TOO_HOT))
		return true;

	uint32_t speaker = ibs_index_get(&self->speakers, key);

	if (speaker == IBS_NONE && ibs_index_put(&self->speakers, key, index))
		self->store->out_of_memory = true;
	return speaker == IBS_NONE || speaker == index;
}

/* Then it, or its link, has a finding of its own. */
static bool is_gone(const struct ibs_fabric *fabric, uint32_t index)
{
	uint32_t target = fabric->nodes[index].target;

	return !fabric->local_port_inactive && target != IBS_NONE &&
	       fabric->targets[target].reach == IBS_SILENT;
}

static void judge_fault(struct judge *self, uint32_t index,
			const struct ibs_node_health *node,
			enum ibs_device_fault fault, bool only_active)
{
	static void (*const raisers[])(
		struct ibs_finding_store *, struct ibs_claim *,
		const struct ibs_node_health *) = { raise_hot, raise_fans,
						    raise_supplies };
	const struct ibs_facts *facts = self->facts;
	struct ibs_finding_id id = { facts->fabric->graph->nodes[index].guid,
				     0 };
	bool active = ibs_store_is_active(self->store, kinds[fault], id);
	uint16_t judged;

	if (only_active && active)
		speaks(self, index, node, fault);
	if (only_active || !(node->track.confirmed & IBS_BIT(fault)))
		return;

	bool current = ibs_health_is_current(
		facts->options, node->turn.ended_ns, facts->now_ns);

	ibs_store_mark_unknown(self->store, kinds[fault], id);
	if (!current && node->turn.ended_ns && is_gone(facts->fabric, index))
		ibs_store_supersede(self->store, kinds[fault], id);
	if (current && ibs_device_faults(node, &judged) & IBS_BIT(fault) &&
	    (active || speaks(self, index, node, fault)))
		raisers[fault](self->store,
			       &(struct ibs_claim){
				       kinds[fault], IBS_WARNING, id,
				       ibs_subject_node(facts->fabric, index) },
			       node);
}

void ibs_judge_devices(const struct ibs_facts *facts,
		       struct ibs_finding_store *store)
{
	const struct ibs_fabric *fabric = facts->fabric;
	const struct ibs_side_table *table = ibs_health_table(fabric);
	struct judge self = { facts, store };

	if (!table || !fabric->track.health.has_ailing_devices)
		return;
	/* A node that has the finding goes on speaking for its part. */
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < table->node_count; i++)
			for (int fault = 0; table->nodes[i].entry &&
					    fault < IBS_DEVICE_FAULT_COUNT;
			     fault++)
				judge_fault(&self, i, table->nodes[i].entry,
					    fault, !pass);
	ibs_index_release(&self.speakers);
}
