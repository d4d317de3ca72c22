#include "source/files/name_map.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/index.h"
#include "base/text.h"
#include "model/finding.h"
#include "source/files/text_file.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define SEPARATORS " ,;"
#define FORM "a line reads: 0x0002c90300a1b2c3 \"name\""

struct ibs_name_map {
	struct ibs_index offsets; /* into the names, by GUID */
	char *names;
	uint32_t used, capacity;
};

/* With "0x", as sysfs groups it, as 16 bare digits, or in decimal. */
static bool parse_guid(const char *word, size_t length, uint64_t *guid)
{
	char text[24];
	size_t used = 0;

	if (length >= sizeof(text))
		return false;
	for (size_t i = 0; i < length; i++)
		if (word[i] != ':')
			text[used++] = word[i];
	text[used] = '\0';

	/* The stock tools read bare digits as decimal. */
	if (used == length && text[0] > '0' && !text[strspn(text, DIGITS)]) {
		errno = 0;
		*guid = strtoull(text, NULL, 10);
		return !errno;
	}
	return (!strncasecmp(text, "0x", 2) || used == 15 || used == 16) &&
	       !ibs_text_parse_guid(text, guid);
}

static void parse_name(const char *at, char name[IBS_NAME_SIZE])
{
	at += strspn(at, SEPARATORS);

	size_t quotes = strspn(at, "\"");

	at += quotes;
	/* "" is an empty name; a spreadsheet writes a quote as three. */
	ibs_text_clean(name, IBS_NAME_SIZE, at,
		       quotes == 2 ? 0 : strcspn(at, quotes ? "\"" : "\"#"));
}

static bool mentions_guid(const char *text)
{
	if (!strncasecmp(text, "0x", 2))
		return true;
	for (; *text; text += strcspn(text, HEX_DIGITS)) {
		size_t digits = strspn(text, HEX_DIGITS);

		if (digits >= 12)
			return true;
		text += digits;
	}
	return false;
}

/* A title is allowed above the names, and a shell prompt anywhere. */
static bool is_clutter(const struct ibs_name_map *map, const char *text)
{
	return !mentions_guid(text) &&
	       (!map->used || strpbrk(text, "$#>") || !strcmp(text, "exit") ||
		!strncmp(text, "Script done", strlen("Script done")));
}

static int add_name(struct ibs_name_map *map, uint64_t guid, const char *name)
{
	uint32_t size = (uint32_t)strlen(name) + 1;

	if (ibs_array_reserve(map->names, map->capacity, map->used + size) ||
	    ibs_index_put(&map->offsets, guid, map->used))
		return -ENOMEM;
	memcpy(map->names + map->used, name, size);
	map->used += size;
	return 0;
}

/* Sets @clutter to the number of the first skipped line. */
static int take_line(struct ibs_name_map *map, const struct ibs_lines *lines,
		     unsigned *clutter, struct ibs_error *err)
{
	const char *at = lines->text + strspn(lines->text, SEPARATORS "\"");
	size_t length = strcspn(at, SEPARATORS "\"#");
	char name[IBS_NAME_SIZE];
	uint64_t guid;

	if (!length)
		return 0;
	if (!parse_guid(at, length, &guid)) {
		if (!is_clutter(map, at))
			return ibs_lines_fail(lines, lines->number, err,
					      "'%.*s' is not a GUID; " FORM,
					      (int)IBS_MIN(length, 40), at);
		if (!*clutter)
			*clutter = lines->number;
		return 0;
	}

	bool quoted = at > lines->text && at[-1] == '"' && at[length] == '"';

	parse_name(at + length + quoted, name);
	/* As in the stock tools, the first name of a GUID is used. */
	if (!*name || ibs_name_map_find(map, guid))
		return 0;
	if (map->offsets.count >= IBS_MAX_NAMES)
		return ibs_lines_fail(lines, lines->number, err,
				      "more than %d names; keep a map for each "
				      "subnet",
				      IBS_MAX_NAMES);
	return add_name(map, guid, name) ? ibs_fail_memory(err) : 0;
}

static int take_lines(struct ibs_name_map *map, struct ibs_lines *lines,
		      struct ibs_error *err)
{
	unsigned clutter = 0;
	int rc;

	while ((rc = ibs_lines_next(lines, err)) > 0) {
		rc = take_line(map, lines, &clutter, err);
		if (rc)
			return rc;
	}
	if (!rc && clutter && !map->used)
		return ibs_lines_fail(lines, clutter, err,
				      "this is not a node name map; " FORM);
	return rc;
}

int ibs_name_map_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_name_map **map, struct ibs_error *err)
{
	struct ibs_lines lines;
	int rc = ibs_lines_begin(&lines, name, bytes, size, err);

	if (rc)
		return rc;

	struct ibs_name_map *fresh = calloc(1, sizeof(*fresh));

	rc = fresh ? take_lines(fresh, &lines, err) : ibs_fail_memory(err);
	ibs_lines_end(&lines);
	if (rc)
		ibs_name_map_destroy(fresh);
	else
		*map = fresh;
	return rc;
}

int ibs_name_map_load(const char *path, struct ibs_name_map **map,
		      struct ibs_error *err)
{
	struct ibs_file file;
	int rc = ibs_file_load(path, &file, err);

	if (!rc)
		rc = ibs_name_map_parse(path, file.bytes, file.size, map, err);
	free(file.bytes);
	return rc;
}

const char *ibs_name_map_find(const struct ibs_name_map *map, uint64_t guid)
{
	uint32_t offset = map ? ibs_index_get(&map->offsets, guid) : IBS_NONE;

	return offset == IBS_NONE ? NULL : map->names + offset;
}

bool ibs_name_map_has_names(const struct ibs_name_map *map)
{
	return map && map->used;
}

void ibs_name_map_destroy(struct ibs_name_map *map)
{
	if (!map)
		return;
	ibs_index_release(&map->offsets);
	free(map->names);
	free(map);
}
