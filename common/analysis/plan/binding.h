/*
 * A sheet on its way to becoming a graph. Only the files of this folder use it,
 * in the order of the functions below.
 */
#ifndef IBS_PLAN_BINDING_H
#define IBS_PLAN_BINDING_H

#include "analysis/plan/name_index.h"
#include "model/finding.h"
#include "model/planes.h"

/* A node as the sheet names it: a switch, a chip of a director, or a card. */
struct ibs_party {
	const struct ibs_sheet_end *first; /* that names it */
	struct ibs_candidates candidates;
	uint32_t node;	   /* in the graph, or IBS_NONE */
	uint32_t stand_in; /* its node in the result, if it is not there */
	struct ibs_chip chip;
	uint8_t highest;   /* port that the sheet has of it */
	bool is_switch;	   /* a guess, unless it has a node */
	bool whole;	   /* it is all ASICs of that node's chassis */
	bool anonymous;	   /* the name says only that it is some host */
	bool other_scheme; /* its host is there, and names its cards otherwise
			    */
	bool recognised;   /* by its cables */
	bool renamed;	   /* the node is in its place under another name */
	bool doubted;	   /* it may be there, under no name */
};

enum ibs_row_state {
	IBS_ROW_OPEN,
	IBS_ROW_REFUSED,
	IBS_ROW_REPEATED, /* another lists the same cable */
	IBS_ROW_LAID,
};

struct ibs_bound_row {
	uint32_t parties[2];
	uint8_t numbers[2]; /* of the ports */
	uint8_t state;	    /* enum ibs_row_state */
};

struct ibs_binding {
	const struct ibs_sheet *sheet;
	const struct ibs_graph *graph; /* empty if the sheet stands alone */
	struct ibs_planes *planes;
	const char **descriptions; /* by node: the last that was its own */
	bool *nameless; /* by node: its name is a stand-in, or shared */
	struct ibs_namer namer;
	struct ibs_plan_fit *fit;

	struct ibs_bound_row *rows;
	struct ibs_party *parties;
	uint32_t party_count, party_capacity;
	uint32_t laid, astray; /* rows; and those whose cable is elsewhere */
	uint32_t hosts,
		strangers; /* rows of hosts; and those that find another */
};

/* Those that return an int give 0 or -ENOMEM. */

/* parties.c: finds the node that each name stands for. */
int ibs_parties_find(struct ibs_binding *self);

/* recognise.c: finds switches whose names do not fit, by their cables. */
int ibs_parties_recognise(struct ibs_binding *self);

/* sockets.c: numbers the ports, and refuses rows that cannot be right. */
int ibs_sockets_claim(struct ibs_binding *self);

/* lay.c: makes the graph and the lines of the fit. Also gives -E2BIG. */
int ibs_cables_lay(struct ibs_binding *self);

/* "gpu01 mlx5_0", also from a device "gpu01" with the port "mlx5_0". */
const char *ibs_end_name(char to[IBS_NAME_SIZE], const struct ibs_sheet *sheet,
			 const struct ibs_sheet_end *end);

/* As ibs_label_number(); a guess if the node is not there. */
int ibs_end_number(const struct ibs_binding *self, uint32_t row, int end);

/* That of the name map, or else its description. */
const char *ibs_binding_name(const struct ibs_binding *self, uint32_t node);

static inline struct ibs_party *ibs_party_at(const struct ibs_binding *self,
					     uint32_t row, int end)
{
	return &self->parties[self->rows[row].parties[end]];
}

/* Whether its name fits no node at all. */
static inline bool ibs_party_is_absent(const struct ibs_party *party)
{
	return party->node == IBS_NONE && !party->candidates.count;
}

#endif
