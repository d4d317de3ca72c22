/* Whether a node's description names it, or only stands in for a name. */
#ifndef IBS_MODEL_DESCRIPTION_H
#define IBS_MODEL_DESCRIPTION_H

/* In the order that a host goes through as it boots. */
enum ibs_naming {
	IBS_NAMING_NONE,
	IBS_NAMING_FACTORY, /* "MT4123 ConnectX6 Mellanox Technologies" */
	IBS_NAMING_NO_HOST, /* "localhost mlx5_0" */
	IBS_NAMING_OWN,
};

enum ibs_naming ibs_naming_of(const char *description);

#endif
