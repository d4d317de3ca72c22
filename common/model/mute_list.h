/*
 * Mutes, filed under the names that they give, so that the cost of finding
 * those of a node does not grow with the list.
 */
#ifndef IBS_MODEL_MUTE_LIST_H
#define IBS_MODEL_MUTE_LIST_H

#include "base/index.h"
#include "model/finding.h"

/* In one list. A subnet has fewer than 50,000 nodes. */
#define IBS_MAX_MUTES 100000
#define IBS_MAX_MUTE_NAMES 500000

#define IBS_MUTE_NODE_SIZE (2 * IBS_NAME_SIZE)
#define IBS_MUTE_FOREVER INT64_MAX

/* How near a mute comes to any node that is known. */
enum ibs_mute_fit {
	IBS_FITS_NOTHING,
	IBS_FITS_IN_FILE, /* it is an option, and would as a line of the file */
	IBS_FITS_NODE,	  /* which has none of its ports */
	IBS_FITS,
};

struct ibs_mute {
	enum ibs_kind kind; /* IBS_KIND_COUNT: any */
	unsigned line;	    /* of the file; 0: it is an option */
	uint64_t ports[4];  /* a bit for each number; none: any */
	int64_t until_s;    /* since 1970 */
	/* As written; of a line, only as much as fits. Empty: any. */
	char node[IBS_MUTE_NODE_SIZE];
	uint64_t print; /* tells a line from others, wherever it stands */

	/* Written by analysis/findings/mute.c. */
	uint8_t fit;	    /* enum ibs_mute_fit */
	uint32_t near_node; /* of IBS_FITS_IN_FILE */

	bool told; /* the log says that it matches nothing */
};

/* Zero-initialise. */
struct ibs_mute_list {
	struct ibs_mute *items;
	uint32_t count, capacity;

	struct ibs_mute_key *keys;
	uint32_t key_count, key_capacity;
	struct ibs_index by_hash;
	uint64_t stem_lengths; /* of its patterns: a bit for each */
};

/* These return 0 or -ENOMEM. Names and GUIDs go to the mute added last. */
int ibs_mute_list_add(struct ibs_mute_list *list, const struct ibs_mute *mute);
int ibs_mute_list_add_name(struct ibs_mute_list *list, const char *pattern);
int ibs_mute_list_add_guid(struct ibs_mute_list *list, uint64_t guid);

void ibs_mute_list_release(struct ibs_mute_list *list);

/* Ends the search by returning true. */
typedef bool ibs_mute_visitor(void *context, struct ibs_mute *mute,
			      const char *pattern);

/*
 * Visits the mutes that give @name in any letter case, and with its pattern
 * each that may match @name: the visitor must try that. One may come twice.
 */
bool ibs_mute_list_by_name(const struct ibs_mute_list *list, const char *name,
			   ibs_mute_visitor *visit, void *context);

/* The GUID 0 has the mutes that name no node. */
bool ibs_mute_list_by_guid(const struct ibs_mute_list *list, uint64_t guid,
			   ibs_mute_visitor *visit, void *context);

static inline void ibs_mute_add_port(struct ibs_mute *mute, unsigned port)
{
	mute->ports[port / 64] |= UINT64_C(1) << port % 64;
}

/* Whether it takes in any port from @first to @last; port 0 is a whole node. */
bool ibs_mute_has_port(const struct ibs_mute *mute, unsigned first,
		       unsigned last);

#endif
