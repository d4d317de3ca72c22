#include "source/files/neighbors.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "source/files/text_file.h"

struct end {
	uint64_t port_guid, number;
};

/* Reads "0x0002c90300000010:7". */
static bool parse_end(char *word, struct end *end)
{
	char *colon = word ? strchr(word, ':') : NULL, *rest;

	if (!colon)
		return false;
	*colon = '\0';
	end->number = strtoul(colon + 1, &rest, 10);
	return !ibs_text_parse_guid(word, &end->port_guid) &&
	       rest > colon + 1 && !*rest && end->number <= UINT8_MAX;
}

static int take_line(struct ibs_lines *lines, struct ibs_neighbors *neighbors,
		     struct ibs_error *err)
{
	struct end near, far;
	char *rest;

	lines->text[strcspn(lines->text, "#")] = '\0';

	char *first = strtok_r(lines->text, " ", &rest);

	if (!first)
		return 0;
	/* The line is not shown: it may be one of keys. */
	if (!parse_end(first, &near) ||
	    !parse_end(strtok_r(NULL, " ", &rest), &far))
		return ibs_lines_fail(lines, lines->number, err,
				      "this is not GUID:PORT GUID:PORT");
	if (ibs_array_reserve(neighbors->far_guids, neighbors->capacity,
			      neighbors->count + 1) ||
	    ibs_index_put(&neighbors->by_near_end,
			  ibs_index_key(near.port_guid, near.number),
			  neighbors->count))
		return ibs_fail_memory(err);
	neighbors->far_guids[neighbors->count++] = far.port_guid;
	return 0;
}

int ibs_neighbors_load(const char *path, struct ibs_neighbors *neighbors,
		       struct ibs_error *err)
{
	struct ibs_lines lines;
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, err);

	if (!rc)
		rc = ibs_lines_begin(&lines, path, file.bytes, file.size, err);
	if (!rc) {
		while (!rc && (rc = ibs_lines_next(&lines, err)) > 0)
			rc = take_line(&lines, neighbors, err);
		ibs_lines_end(&lines);
	}
	free(file.bytes);
	return rc;
}

uint64_t ibs_neighbor_of(const struct ibs_neighbors *neighbors,
			 uint64_t port_guid, unsigned number)
{
	uint32_t at = ibs_index_get(&neighbors->by_near_end,
				    ibs_index_key(port_guid, number));

	return at == IBS_NONE ? 0 : neighbors->far_guids[at];
}

void ibs_neighbors_release(struct ibs_neighbors *neighbors)
{
	free(neighbors->far_guids);
	ibs_index_release(&neighbors->by_near_end);
	*neighbors = (struct ibs_neighbors){ 0 };
}
