/* Names for GUIDs, from a node name map as infiniband-diags reads it. */
#ifndef IBS_FILES_NAME_MAP_H
#define IBS_FILES_NAME_MAP_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Every node and port GUID of the largest subnet, several times over. */
#define IBS_MAX_NAMES (512 * 1024)

struct ibs_name_map;

/*
 * Reads the regular file at @path, and never waits on anything else. The error
 * names the file and the line. On failure *@map is left as it was.
 */
int ibs_name_map_load(const char *path, struct ibs_name_map **map,
		      struct ibs_error *err);

/* The same, from memory; errors call the file @name. */
int ibs_name_map_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_name_map **map, struct ibs_error *err);

/*
 * Printable text, not empty and shorter than IBS_NAME_SIZE, that lasts as long
 * as @map; or NULL. @map may be NULL.
 */
const char *ibs_name_map_find(const struct ibs_name_map *map, uint64_t guid);

/* @map may be NULL. */
bool ibs_name_map_has_names(const struct ibs_name_map *map);

/* Accepts NULL. */
void ibs_name_map_destroy(struct ibs_name_map *map);

#endif
