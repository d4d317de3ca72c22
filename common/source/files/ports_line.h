/* The syntax of one line of ibnetdiscover -p. */
#ifndef IBS_FILES_PORTS_LINE_H
#define IBS_FILES_PORTS_LINE_H

#include "model/graph.h"
#include "source/files/wrapped.h"

/* "CA 11 1 0x0002c90300100a01". The GUID is the port's. */
struct ibs_reported_port {
	uint64_t guid;
	uint16_t lid;
	uint8_t number;
	uint8_t type; /* enum ibs_node_type */
};

struct ibs_ports_line {
	struct ibs_reported_port own, peer; /* the latter's number is 0: none */
	struct ibs_mode mode;
	/* In the text: the node's name or, with a peer, NAME' - 'NAME. */
	const char *names;
	size_t names_length;
};

extern const struct ibs_line_syntax ibs_ports_syntax;

/* Returns whether @record, which has no prefix, is a whole line. */
bool ibs_ports_line_parse(const char *record, struct ibs_ports_line *line);

/*
 * Finds the first ' - ' in @names, with its quotes, and points *@after behind
 * it. Returns NULL if there is none.
 */
const char *ibs_ports_separator(const char *names, const char **after);

#endif
