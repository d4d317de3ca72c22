/* Fabrics on paper, built into graphs with shuffled GUIDs, order and ports. */
#ifndef IBS_PLAN_H
#define IBS_PLAN_H

#include <stdlib.h>

#include "model/graph.h"
#include "unit.h"

#define PLAN_MAX 4096

struct plan_node {
	enum ibs_node_type type;
	unsigned tier, degree;
	uint32_t index; /* in the graph that was built last */
};

struct plan {
	struct plan_node nodes[PLAN_MAX];
	uint32_t cables[PLAN_MAX][2];
	uint32_t node_count, cable_count;
};

static inline uint32_t plan_pick(uint64_t *seed, uint32_t low, uint32_t high)
{
	return low + (uint32_t)(unit_random(seed) % (high - low + 1));
}

static inline uint32_t plan_node(struct plan *plan, enum ibs_node_type type,
				 unsigned tier)
{
	assert_true(plan->node_count < PLAN_MAX);
	plan->nodes[plan->node_count] =
		(struct plan_node){ .type = type, .tier = tier };
	return plan->node_count++;
}

static inline void plan_cable(struct plan *plan, uint32_t a, uint32_t b)
{
	assert_true(plan->cable_count < PLAN_MAX);
	plan->cables[plan->cable_count][0] = a;
	plan->cables[plan->cable_count++][1] = b;
}

static inline void plan_cut(struct plan *plan, uint32_t cable)
{
	plan->cable_count--;
	plan->cables[cable][0] = plan->cables[plan->cable_count][0];
	plan->cables[cable][1] = plan->cables[plan->cable_count][1];
}

static inline void plan_hosts(struct plan *plan, uint32_t on, unsigned count)
{
	while (count--)
		plan_cable(plan, on, plan_node(plan, IBS_HCA, 0));
}

/* Each switch has a host. The first rings end @twist rows further on. */
static inline void plan_torus(struct plan *plan, const unsigned *sizes,
			      unsigned count, unsigned twist)
{
	uint32_t total = 1;

	*plan = (struct plan){ 0 };
	for (unsigned i = 0; i < count; i++)
		total *= sizes[i];
	for (uint32_t s = 0; s < total; s++)
		plan_node(plan, IBS_SWITCH, 0);
	for (uint32_t i = 0, stride = 1; i < count; stride *= sizes[i++]) {
		for (uint32_t s = 0; s < total; s++) {
			bool wraps = s / stride % sizes[i] == sizes[i] - 1;
			uint32_t next = s + stride - wraps * stride * sizes[i];

			if (wraps && i == 0)
				next = (next + twist * sizes[0]) % total;
			plan_cable(plan, s, next);
		}
	}
	for (uint32_t s = 0; s < total; s++)
		plan_hosts(plan, s, 1);
}

static inline void plan_shuffle(uint32_t *order, uint32_t count, uint64_t *seed)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t other = plan_pick(seed, 0, i);

		order[i] = other == i ? i : order[other];
		order[other] = i;
	}
}

static inline uint32_t plan_free_port(struct ibs_graph *graph, uint32_t node,
				      uint64_t *seed)
{
	for (;;) {
		uint32_t port = ibs_graph_port(
			graph, node,
			plan_pick(seed, 1, graph->nodes[node].port_count));
		struct ibs_link *link = &graph->ports[port].link;

		if (!link->state) {
			link->state = IBS_STATE_ACTIVE;
			link->mode = (struct ibs_mode){ 4, IBS_HDR };
			return port;
		}
	}
}

/* Every link is 4X HDR, and every node has two ports to spare. */
static inline struct ibs_graph *plan_build(struct plan *plan, uint64_t *seed)
{
	struct ibs_graph *graph = ibs_graph_create();
	uint32_t order[PLAN_MAX] = { 0 };

	assert_non_null(graph);
	for (uint32_t n = 0; n < plan->node_count; n++)
		plan->nodes[n].degree = 0;
	for (uint32_t i = 0; i < 2 * plan->cable_count; i++)
		plan->nodes[plan->cables[i / 2][i % 2]].degree++;
	plan_shuffle(order, plan->node_count, seed);
	for (uint32_t i = 0; i < plan->node_count; i++) {
		struct plan_node *node = &plan->nodes[order[i]];
		struct ibs_node real = {
			.guid = unit_random(seed),
			.type = (uint8_t)node->type,
			.port_count = (uint8_t)(node->degree + 2),
		};

		assert_int_equal(ibs_graph_add_node(graph, &real, NULL), i);
		node->index = i;
	}
	for (uint32_t i = 0; i < plan->cable_count; i++) {
		uint32_t a = plan_free_port(
			graph, plan->nodes[plan->cables[i][0]].index, seed);
		uint32_t b = plan_free_port(
			graph, plan->nodes[plan->cables[i][1]].index, seed);

		assert_int_equal(ibs_graph_connect(graph, a, b), 0);
	}
	return graph;
}

#endif
