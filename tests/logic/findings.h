/* Follows one fault from its injection to its cure. */
#ifndef LOGIC_FINDINGS_H
#define LOGIC_FINDINGS_H

#include "harness.h"

/* Longer than finds() waits, so that what must wait for it is never found. */
#define GRACE "--init-grace 30"
#define BLIND "collector_blind critical"
#define HOST_DOWN "link_down warning leaf02:2"

/* The master is on node0001, and a standby on leaf01. */
void give_managers(void);

/*
 * A tree with managers. node0001, the local host, to node0004 are on ports 1-4
 * of leaf01, and node0005 to node0008 on leaf02. Ports 5-6 of a leaf go to
 * spine01, and 7-8 to spine02.
 */
void managed_tree(void);

/* Starts the core so that no finding waits or lingers, and lets it settle. */
void judge(const char *options);
void settle(void);

/* Sweeps until exactly these are active, and requires that they stay so. */
void finds_list(const char *const *expected);
/* All clears; each of these came and went once, and nothing else did. */
void ends_with_list(const char *const *expected);

#define finds(...) AT(finds_list(LIST(__VA_ARGS__)))
#define ends_with_only(...) AT(ends_with_list(LIST(__VA_ARGS__)))

#define the_finding() one("ib_finding")
#define assert_says(words) \
	assert_contains(text(the_finding(), "message"), words)

#endif
