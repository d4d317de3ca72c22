/* What a node's description says: a name, or only a stand-in for one. */
#ifndef IBS_MODEL_DESCRIPTION_H
#define IBS_MODEL_DESCRIPTION_H

#include <stddef.h>

/* In the order that a host goes through as it boots. */
enum ibs_naming {
	IBS_NAMING_NONE,
	IBS_NAMING_FACTORY, /* "MT4123 ConnectX6 Mellanox Technologies" */
	IBS_NAMING_NO_HOST, /* "localhost mlx5_0" */
	IBS_NAMING_OWN,
};

enum ibs_naming ibs_naming_of(const char *description);

/* The part of a card's name that is its host's. */
struct ibs_host_name {
	const char *text;
	size_t length, label; /* with its domain, and without */
};

/* rdma-ndd writes "HOST DEVICE", and some hosts go by their full domain. */
struct ibs_host_name ibs_host_name(const char *name);

/*
 * Finds "leaf01" in "MF0;leaf01:MQM9700/U1", or in the ASIC "leaf01/U1". Moves
 * *@name to it, and returns its length; 0 if @name has no such form.
 */
size_t ibs_short_switch_name(const char **name);

#endif
