/* Plans by name, for the managed_tree(). */
#ifndef LOGIC_SHEET_H
#define LOGIC_SHEET_H

#include <stdio.h>

#include "../fake/fabric.h"
#include "findings.h"

#define SHEET "--expected-topology sheet"

/* The first of the @rows is line 2. */
static inline void write_sheet(const char *rows)
{
	char text[4096];

	snprintf(text, sizeof(text), "node,port,peer,peer_port\n%s", rows);
	fake_write("sheet", text);
}

/* node000N is on line N + 1. */
#define LEAF01_HOSTS                                 \
	"leaf01,1,node0001,1\nleaf01,2,node0002,1\n" \
	"leaf01,3,node0003,1\nleaf01,4,node0004,1\n"
#define LEAF02_HOSTS                                 \
	"leaf02,1,node0005,1\nleaf02,2,node0006,1\n" \
	"leaf02,3,node0007,1\nleaf02,4,node0008,1\n"
#define UPLINKS                                    \
	"leaf01,5,spine01,1\nleaf01,6,spine01,2\n" \
	"leaf01,7,spine02,1\nleaf01,8,spine02,2\n" \
	"leaf02,5,spine01,3\nleaf02,6,spine01,4\n" \
	"leaf02,7,spine02,3\nleaf02,8,spine02,4\n"
#define ALL_CABLES LEAF01_HOSTS LEAF02_HOSTS UPLINKS

static inline void tree_with_sheet(const char *rows)
{
	managed_tree();
	write_sheet(rows);
}

/* The plugs in these two ports change places. */
static inline void swap_plugs(const char *one, const char *other)
{
	const struct fake_port *a = fake_port(one)->peer,
			       *b = fake_port(other)->peer;

	fake_do("unlink %s", one);
	fake_do("unlink %s", other);
	fake_do("cable %s:%u %s unrouted", a->node->name, a->number, other);
	fake_do("cable %s:%u %s", b->node->name, b->number, one);
}

static inline unsigned unverified(void)
{
	return last_report()->fabric->plan.unverified;
}

#endif
