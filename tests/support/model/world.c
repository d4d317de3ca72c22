#include "world.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

struct world *world;
static struct port *ports;
static struct phy *phys;
static struct bank *banks;

void die(const char *why)
{
	(void)fprintf(stderr, "ibmodel: %s\n", why);
	abort();
}

void world_attach(struct port *all_ports, struct phy *all_phys,
		  struct bank *all_banks)
{
	ports = all_ports;
	phys = all_phys;
	banks = all_banks;
}

static int compare_guid(const void *key, const void *node)
{
	uint64_t a = *(const uint64_t *)key;
	uint64_t b = ((const struct node *)node)->guid;

	return (a > b) - (a < b);
}

struct node *world_node(uint64_t guid)
{
	return bsearch(&guid, world->nodes, world->node_count,
		       sizeof(struct node), compare_guid);
}

struct port *world_port(const struct node *node, unsigned number)
{
	return &ports[node->first_port + number];
}

struct phy *world_phy(const struct node *node, unsigned number)
{
	return &phys[node->first_port + number];
}

/* A consistent copy, with its growth until now added to the base. */
static struct counter counter_now(struct bank *bank, unsigned index)
{
	struct counter copy;
	uint64_t now = 0;

	for (;; sched_yield()) {
		uint64_t sequence = bank->sequence;

		copy = bank->counters[index];
		if (copy.per_second > 0)
			now = now_ns();
		atomic_thread_fence(memory_order_acquire);
		if (sequence % 2 == 0 && sequence == bank->sequence)
			break;
	}
	if (copy.per_second > 0) {
		double grown =
			copy.per_second * (double)(now - copy.since_ns) / 1e9;

		if (grown >= 0x1p64 ||
		    __builtin_add_overflow(copy.base, (uint64_t)grown,
					   &copy.base))
			copy.base = UINT64_MAX;
	}
	return copy;
}

uint64_t counter_read(const struct port *port, unsigned index)
{
	if (!port->bank)
		return 0;

	struct counter counter = counter_now(&banks[port->bank], index);

	return counter.base - counter.cleared;
}

uint64_t counter_read_wide(const struct port *port, unsigned index)
{
	return counter_read(port, index) +
	       (port->bank ? banks[port->bank].counters[index].wide_offset : 0);
}

void counter_clear(const struct port *port, unsigned index, unsigned widths)
{
	if (!port->bank)
		return;

	struct counter *counter = &banks[port->bank].counters[index];
	uint64_t total = counter_now(&banks[port->bank], index).base;
	uint64_t wide = total - counter->cleared + counter->wide_offset;

	if (widths & NARROW)
		counter->cleared = total;
	counter->wide_offset =
		(widths & WIDE ? 0 : wide) - (total - counter->cleared);
}
