#include "source/discovery/keyed_walk.h"

#include "source/files/neighbors.h"
#include "source/mad/smp.h"

struct walker {
	const struct ibs_discovery_keys *keys;
	const struct ibs_querier *wire;
	struct ibs_neighbors neighbors;
	struct ibs_index keyless_attempts; /* by the port that they left by */
	bool out_of_memory;
};

/* Returns whether @query may be sent. */
static bool give_key(struct walker *self, struct ibs_query *query)
{
	const struct ibs_keys *mkeys = &self->keys->mkeys;
	uint64_t guid = query->port_guid ? query->port_guid :
					   ibs_neighbor_of(&self->neighbors,
							   query->exit_guid,
							   query->exit_number);

	query->mkey = ibs_key_of(mkeys, guid);
	/* A port that has told its GUID has taken what it got then. */
	if (query->port_guid || ibs_keys_lists(mkeys, guid))
		return true;

	uint64_t cable = ibs_index_key(query->exit_guid, query->exit_number);
	uint32_t made = ibs_index_get(&self->keyless_attempts, cable);

	if (made == IBS_UNSURE_ATTEMPTS)
		return false;
	self->out_of_memory |= ibs_index_put(&self->keyless_attempts, cable,
					     made == IBS_NONE ? 1 : made + 1);
	return !self->out_of_memory;
}

static bool ask_with_keys(void *walker, struct ibs_query *queries,
			  unsigned count)
{
	struct walker *self = walker;
	struct ibs_query sent[IBS_MAX_QUERIES], *origins[IBS_MAX_QUERIES];
	unsigned sent_count = 0;

	for (unsigned i = 0; i < count; i++) {
		queries[i].answered = false;
		if (!give_key(self, &queries[i]))
			continue;
		origins[sent_count] = &queries[i];
		sent[sent_count++] = queries[i];
	}
	if (!self->wire->ask(self->wire->self, sent, sent_count))
		return false;
	for (unsigned i = 0; i < sent_count; i++)
		*origins[i] = sent[i];
	return true;
}

static int ask_own_node(struct walker *self, struct ibs_query *query,
			struct ibs_error *err)
{
	char guid[IBS_GUID_TEXT_SIZE];

	*query = (struct ibs_query){ .attribute = IBS_NODE_INFO,
				     .port_guid = self->keys->own_guid };
	for (int i = 0; i < IBS_UNSURE_ATTEMPTS; i++)
		if (ask_with_keys(self, query, 1) && query->answered &&
		    !query->refused)
			return 0;
	return ibs_fail(err, EIO,
			"the local port %s does not answer, and mkey-file %s: "
			"give it the current guid2mkey of this subnet's master",
			ibs_text_guid(guid, query->port_guid),
			ibs_keys_lists(&self->keys->mkeys, query->port_guid) ?
				"may have an old M_Key for it" :
				"has no M_Key for it");
}

static int add_own_node(struct ibs_graph *graph, uint8_t *node_info,
			struct ibs_error *err)
{
	struct ibs_node node = { 0 };
	unsigned number = ibs_smp_node(node_info, &node);
	int index = ibs_graph_add_node(graph, &node, err);

	if (index < 0)
		return index;
	/* In a switch we start from port 0, and port 1 represents it. */
	graph->local_port = ibs_graph_port(graph, index, IBS_MAX(number, 1));
	if (graph->local_port == IBS_NONE)
		return ibs_fail(err, EIO, "our own node has no port %u",
				number);
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (port == graph->local_port || node.type == IBS_SWITCH)
			graph->ports[port].address.port_guid =
				ibs_smp_port_guid(node_info);
	return 0;
}

static bool hides_far_end(const struct walker *self,
			  const struct ibs_port *port)
{
	return port->peer == IBS_NONE &&
	       ibs_index_get(&self->keyless_attempts,
			     ibs_index_key(port->address.port_guid,
					   port->number)) != IBS_NONE;
}

/* @unread says why the neighbors could not be read, or is empty. */
static void report_hidden(const struct walker *self, struct ibs_graph *graph,
			  const char *unread, struct ibs_error *err)
{
	const struct ibs_port *first = NULL;
	char guid[IBS_GUID_TEXT_SIZE];
	uint32_t count = 0;

	for (uint32_t i = 0; i < graph->port_count; i++)
		if (hides_far_end(self, &graph->ports[i]) && !count++)
			first = &graph->ports[i];
	err->text[0] = '\0';
	if (!first)
		return;
	/* So few attempts do not rule loss out. */
	if (graph->lacks.lost)
		graph->lacks.in_doubt = IBS_MAX(graph->lacks.in_doubt, count);
	ibs_error_set(err,
		      IBS_UNKNOWN_KEYS " %u port%s, first %s port %u, and it "
				       "does not answer without: keep the "
				       "master's current guid2mkey and "
				       "neighbors in one folder%s%.180s",
		      count, ibs_plural(count),
		      ibs_text_guid(guid, graph->nodes[first->node].guid),
		      first->number, *unread ? "; " : "", unread);
}

static int walk(struct walker *self, struct ibs_graph **graph,
		struct ibs_error *err)
{
	const struct ibs_querier querier = { ask_with_keys, self,
					     self->wire->window };
	struct ibs_error unread = { "" };
	struct ibs_query own;

	/* Below protection level 2 the walk needs no neighbors. */
	if (ibs_neighbors_load(self->keys->neighbors_path, &self->neighbors,
			       &unread) == -ENOMEM)
		return ibs_fail_memory(err);

	int rc = ask_own_node(self, &own, err);

	if (!rc)
		rc = add_own_node(*graph, own.data, err);
	if (rc)
		return rc;
	if (ibs_graph_mend(graph, &querier, IBS_MEND_ALWAYS) ||
	    self->out_of_memory)
		return ibs_fail_memory(err);
	report_hidden(self, *graph, unread.text, err);
	return 0;
}

int ibs_keyed_walk(const struct ibs_discovery_keys *keys,
		   const struct ibs_querier *wire, struct ibs_graph **graph,
		   struct ibs_error *err)
{
	struct walker self = { keys, wire };

	*graph = ibs_graph_create();

	int rc = *graph ? walk(&self, graph, err) : ibs_fail_memory(err);

	ibs_neighbors_release(&self.neighbors);
	ibs_index_release(&self.keyless_attempts);
	return rc;
}
