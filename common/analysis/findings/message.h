/* The phrases that findings' messages are made of. */
#ifndef IBS_FINDINGS_MESSAGE_H
#define IBS_FINDINGS_MESSAGE_H

#include "base/util.h"
#include "model/finding.h"
#include "model/link.h"

/* Returned by value, so that a call can be one of a message's arguments. */
struct ibs_phrase {
	char text[2 * IBS_NAME_SIZE + 96];
};

struct ibs_phrase ibs_phrase(const char *format, ...) IBS_PRINTF(1, 2);

/*
 * "leaf12 port 7", "leaf12 port 7 (1/4/1)" or "leaf12". After an ambiguous name
 * comes "(GUID)" for a switch, and "(GUID on leaf12 port 7)" for any other
 * node.
 */
struct ibs_phrase ibs_phrase_place(const struct ibs_place *place);

/* The same without its own port. */
struct ibs_phrase ibs_phrase_node(const struct ibs_place *place);

/* The same without the switch port, for a message that gives that anyway. */
struct ibs_phrase ibs_phrase_end(const struct ibs_place *place);

/* "link from leaf12 port 7 to node0412 port 1", or "link at mlx5_0 port 1". */
struct ibs_phrase ibs_phrase_link(const struct ibs_subject *subject);

/* "4X HDR". */
struct ibs_phrase ibs_phrase_mode(struct ibs_mode mode);

/* "90 seconds", "5 minutes" or "3 hours". */
struct ibs_phrase ibs_phrase_time(double seconds);

/* ", which cuts off 12 more nodes"; nothing for none. */
struct ibs_phrase ibs_phrase_cut_off(uint32_t count);

/* The first few of many names. Zero-initialise. */
struct ibs_roll {
	char text[80];
	uint32_t named, count;
};

void ibs_roll_add(struct ibs_roll *roll, const char *name);

/* "a, b, c", or "a, b, c, d, e and 7 more". */
struct ibs_phrase ibs_phrase_roll(const struct ibs_roll *roll);

#endif
