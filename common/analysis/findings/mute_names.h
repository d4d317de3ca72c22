/* The names by which a mute may call a node, and the mutes that do. */
#ifndef IBS_FINDINGS_MUTE_NAMES_H
#define IBS_FINDINGS_MUTE_NAMES_H

#include "model/mute_list.h"

#define IBS_HOST_NAME_SIZE 65

struct ibs_mute_names {
	uint64_t guid; /* 0: none */
	bool local;
	unsigned count;
	/* The first is the one in records, and the only one for an option. */
	char names[5][IBS_MUTE_NODE_SIZE];
};

/* Of a node of the fabric: its name, and its host's or its short one. */
void ibs_mute_names_of_node(struct ibs_mute_names *names, uint64_t guid,
			    unsigned type, const char *name);

/* Of a local @device, or with "" of the whole @host. */
void ibs_mute_names_of_device(struct ibs_mute_names *names, uint64_t guid,
			      const char *host, const char *device);

struct ibs_mute_search {
	/* Asked before a pattern is tried. */
	bool (*wants)(void *context, const struct ibs_mute *mute);
	/* Ends the search by returning true. See IBS_FITS_IN_FILE. */
	bool (*found)(void *context, struct ibs_mute *mute, bool only_in_file);
	void *context;
};

/* Finds the mutes that give any of @names. Returns whether it was ended. */
bool ibs_mute_search(const struct ibs_mute_list *list,
		     const struct ibs_mute_names *names,
		     const struct ibs_mute_search *search);

#endif
