/*
 * The switches' forwarding tables, as far as they have been read. The probe
 * reads what analysis/routes asks for here, and decides nothing.
 */
#ifndef IBS_MODEL_ROUTES_H
#define IBS_MODEL_ROUTES_H

#include "model/fabric.h"
#include "model/route_verdict.h"

/* An entry is the number of the out port, 0 for the switch itself, or: */
#define IBS_NO_ROUTE 255
#define IBS_ROUTE_UNKNOWN (-1)

/* One SMP reads a piece of a table: its top, or a block of entries. */
#define IBS_BLOCK_LIDS 64
#define IBS_TOP_PIECE 0
#define IBS_PIECE_COUNT (IBS_MAX_LID / IBS_BLOCK_LIDS + 2)

/* A switch that fails so often in a row is left alone until the next pass. */
#define IBS_TABLE_STRIKES 3

/* After so many sweeps with no time for tables, that is said. */
#define IBS_STARVED_SWEEPS 10

struct ibs_pieces {
	uint64_t bits[(IBS_PIECE_COUNT + 63) / 64];
};

enum ibs_haste {
	IBS_AT_ONCE, /* a judgement waits for it */
	IBS_IN_PASS,
	IBS_HASTE_COUNT,
};

struct ibs_switch_table {
	uint64_t guid;	     /* 0: the slot is free */
	uint8_t *entries;    /* by LID */
	uint32_t *read_in;   /* by piece: the sweep that last read it, or 0 */
	uint32_t changed_in; /* the last sweep that found other entries */
	uint16_t piece_count;
	uint16_t top; /* the highest LID that the switch forwards */
	uint8_t strikes;
	struct ibs_pieces due[IBS_HASTE_COUNT];
};

/* Asks that one route be read, hop by hop, in sweep @since or later. */
struct ibs_route_errand {
	uint64_t from; /* the GUID of its first switch; 0: no route */
	uint32_t since;
	uint16_t lid;
};

struct ibs_routes {
	struct ibs_switch_table *tables; /* see the targets' table_slot */
	uint32_t table_count, table_capacity;

	/* Written by the probe. */
	uint32_t sweep;
	struct ibs_pieces changed; /* on any switch, since a pass took them */
	bool has_news;		   /* entries are new or changed */
	bool surprised;		   /* an urgent piece has changed */
	uint8_t starved; /* sweeps in a row that left no time for what is due */

	/* Written by analysis/routes, but for the answers in the cycle. */
	struct ibs_route_errand *errands;
	uint32_t errand_count, errand_capacity;
	struct ibs_cycle cycle;
	struct ibs_route_verdict verdict;
	uint32_t version;
	uint32_t pass_pieces; /* that the latest pass began with */
	int64_t waiting_ns;   /* since when a confirmation cannot begin, or 0 */
};

/* Why the tables of @fabric say nothing of its routes, and what to do; or NULL.
 */
const char *ibs_routes_obstacle(const struct ibs_fabric *fabric);

void ibs_routes_release(struct ibs_routes *routes);

/* The fault of @kind at the switch with @guid, or NULL. */
struct ibs_route_fault *ibs_route_faults_find(
	const struct ibs_route_faults *faults, enum ibs_kind kind,
	uint64_t guid);

static inline unsigned ibs_piece_of(unsigned lid)
{
	return 1 + lid / IBS_BLOCK_LIDS;
}

static inline unsigned ibs_first_lid_of(unsigned piece)
{
	return (piece - 1) * IBS_BLOCK_LIDS;
}

static inline void ibs_pieces_add(struct ibs_pieces *set, unsigned piece)
{
	set->bits[piece / 64] |= UINT64_C(1) << piece % 64;
}

static inline void ibs_pieces_remove(struct ibs_pieces *set, unsigned piece)
{
	set->bits[piece / 64] &= ~(UINT64_C(1) << piece % 64);
}

/* The lowest piece from @from on, or IBS_NONE. */
uint32_t ibs_pieces_next(const struct ibs_pieces *set, unsigned from);

#define IBS_FOR_PIECES(piece, set)                                        \
	for (uint32_t piece = ibs_pieces_next(set, 0); piece != IBS_NONE; \
	     (piece) = ibs_pieces_next(set, (piece) + 1))

/* NULL if @target is no switch, or has no table yet. */
static inline struct ibs_switch_table *ibs_table_of(
	const struct ibs_fabric *fabric, const struct ibs_target *target)
{
	return target->table_slot ?
		       &fabric->routes->tables[target->table_slot - 1] :
		       NULL;
}

/* The target of the switch with @guid, or NULL if the graph has none. */
struct ibs_target *ibs_switch_by_guid(const struct ibs_fabric *fabric,
				      uint64_t guid);

/* Whether the switch @target is in use, and should answer directed routes. */
bool ibs_table_is_readable(const struct ibs_fabric *fabric,
			   const struct ibs_target *target);

/* How many pieces are due, in the tables that can be read. */
uint32_t ibs_routes_due(const struct ibs_fabric *fabric, enum ibs_haste haste);

/* The piece that says where @lid goes. */
static inline unsigned ibs_table_piece_for(const struct ibs_switch_table *table,
					   unsigned lid)
{
	return lid > table->top ? IBS_TOP_PIECE : ibs_piece_of(lid);
}

/* The entry of @lid, if it was read in sweep @since, from 1, or later. */
static inline int ibs_table_entry(const struct ibs_switch_table *table,
				  unsigned lid, uint32_t since)
{
	unsigned piece = ibs_table_piece_for(table, lid);

	if (piece >= table->piece_count || table->read_in[piece] < since)
		return IBS_ROUTE_UNKNOWN;
	return piece == IBS_TOP_PIECE ? IBS_NO_ROUTE : table->entries[lid];
}

/*
 * Changes whenever the tables have settled with other entries than before, and
 * is 0 until they first have. A new graph does not change it.
 */
static inline uint32_t ibs_routes_version(const struct ibs_fabric *fabric)
{
	return fabric->routes ? fabric->routes->version : 0;
}

#endif
