/* The syntax of one line of a topology file. */
#ifndef IBS_FILES_TOPOLOGY_LINE_H
#define IBS_FILES_TOPOLOGY_LINE_H

#include "model/graph.h"
#include "source/files/wrapped.h"

enum ibs_line_type {
	IBS_LINE_OTHER,	  /* a comment, a prompt, a banner, an error message */
	IBS_LINE_BROKEN,  /* begins as a node or a port does, and is neither */
	IBS_LINE_STUB,	  /* [@number] alone, as if it were broken off a port */
	IBS_LINE_ORIGIN,  /* # Initiated from node @guid port @value */
	IBS_LINE_BY_PORT, /* # IBS_BY_PORT_GUID */
	IBS_LINE_VENDOR,  /* vendid=@value */
	IBS_LINE_DEVICE,  /* devid=@value */
	IBS_LINE_SYSTEM,  /* sysimgguid=@value */
	IBS_LINE_GUID,	  /* switchguid=@guid(@value), caguid=, rtguid= */
	IBS_LINE_NODE,	  /* Switch @number "S-@guid", Ca, Rt */
	IBS_LINE_PORT,	  /* [@number] "H-@guid"[@peer_number] */
};

/* What a line does not give is zero. */
struct ibs_topology_line {
	enum ibs_line_type type;
	uint64_t guid, value;
	uint32_t number, peer_number;
	enum ibs_node_type node_type; /* of the node that @guid names */
	struct ibs_address address;   /* of the line's own node or port */
	struct ibs_mode mode;
	/* These point into the text. The name is of the node that @guid names.
	 */
	const char *start, *name;
	size_t name_length;
	bool is_whole; /* it has all that ibnetdiscover prints */
};

extern const struct ibs_line_syntax ibs_topology_syntax;

void ibs_topology_line_parse(const char *text, struct ibs_topology_line *line);

/* Whether a part of @line can have been broken off. */
bool ibs_topology_line_may_go_on(const struct ibs_topology_line *line);

/* A quick look at the @next line, which spares most lines a second parse. */
bool ibs_topology_line_may_end_in(const struct ibs_topology_line *line,
				  const char *next);

/*
 * A file that was written by hand leaves things out too. This tells whether
 * @next, which follows a @line that is not whole, looks like the rest of it.
 */
bool ibs_topology_line_goes_on(const struct ibs_topology_line *line,
			       const char *next);

#endif
