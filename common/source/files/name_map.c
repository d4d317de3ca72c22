#include "source/files/name_map.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/index.h"
#include "base/text.h"
#include "model/finding.h"
#include "source/files/cells.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define SEPARATORS " " IBS_CELL_SEPARATORS
#define FORM "a line reads: 0x0002c90300a1b2c3 \"name\""

struct ibs_name_map {
	struct ibs_index offsets; /* into the names, by GUID */
	char *names;
	uint32_t used, capacity;
};

struct reader {
	struct ibs_name_map *map;
	struct ibs_lines lines;
	struct ibs_cells cells;
	struct ibs_error *err;
	unsigned clutter; /* the first line that was skipped */

	/* Of a heading row, if there was one. */
	char separator;
	unsigned guid_column, name_column;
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

/* The separator after the GUID also ends a name that has no quotes. */
static void parse_name(const char *at, char name[IBS_NAME_SIZE])
{
	size_t gap = strspn(at, SEPARATORS);
	size_t first = strcspn(at, IBS_CELL_SEPARATORS);
	char ends[] = { '"', '#', '\0', '\0' };

	if (first < gap)
		ends[2] = at[first];
	/* Tabs may be repeated to line the names up; other cells may be empty.
	 */
	if (ends[2] && ends[2] != '\t')
		gap = first + 1 + strspn(at + first + 1, " \t");
	at += gap;

	size_t quotes = strspn(at, "\"");

	at += quotes;
	/* "" is an empty name; a spreadsheet writes a quote as three. */
	ibs_text_clean(name, IBS_NAME_SIZE, at,
		       quotes == 2 ? 0 : strcspn(at, quotes ? "\"" : ends));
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

static int add_name(struct reader *self, uint64_t guid, const char *name)
{
	struct ibs_name_map *map = self->map;
	uint32_t size = (uint32_t)strlen(name) + 1;

	/* As in the stock tools, the first name of a GUID is used. */
	if (!*name || ibs_name_map_find(map, guid))
		return 0;
	if (map->offsets.count >= IBS_MAX_NAMES)
		return ibs_lines_fail(&self->lines, self->lines.number,
				      self->err,
				      "more than %d names; keep a map for each "
				      "subnet",
				      IBS_MAX_NAMES);
	if (ibs_array_reserve(map->names, map->capacity, map->used + size) ||
	    ibs_index_put(&map->offsets, guid, map->used))
		return ibs_fail_memory(self->err);
	memcpy(map->names + map->used, name, size);
	map->used += size;
	return 0;
}

/*
 * The column with the first of @words that any has, or else the only one that
 * has the last as a part. IBS_MAX_CELLS if there is none.
 */
static unsigned find_column(const struct ibs_cells *cells,
			    const char *const *words)
{
	unsigned column = IBS_MAX_CELLS, count = 0;

	for (; *words; words++)
		for (unsigned i = 0; i < cells->count; i++)
			if (ibs_cell_spells(cells->items[i], *words))
				return i;
	for (unsigned i = 0; i < cells->count; i++) {
		if (strcasestr(cells->items[i], words[-1])) {
			column = i;
			count++;
		}
	}
	return count == 1 ? column : IBS_MAX_CELLS;
}

static bool take_headings(struct reader *self)
{
	static const char *const guids[] = { "nodeguid", "guid", NULL };
	static const char *const names[] = { "nodename",    "switchname",
					     "devicename",  "name",
					     "hostname",    "node",
					     "description", "nodedescription",
					     "name",	    NULL };

	for (const char *c = IBS_CELL_SEPARATORS; *c; c++) {
		struct ibs_lines ahead = self->lines;

		if (ibs_cells_split(&self->cells, &ahead, *c, NULL))
			continue;

		unsigned guid = find_column(&self->cells, guids);
		unsigned name = find_column(&self->cells, names);

		if (guid == IBS_MAX_CELLS || name == IBS_MAX_CELLS ||
		    guid == name)
			continue;
		self->separator = *c;
		self->guid_column = guid;
		self->name_column = name;
		self->lines = ahead;
		return true;
	}
	return false;
}

/* Returns 1 if the line is a row below the headings. Others may follow them. */
static int take_row(struct reader *self)
{
	struct ibs_lines ahead = self->lines;
	char name[IBS_NAME_SIZE];
	uint64_t guid;

	if (ibs_cells_split(&self->cells, &ahead, self->separator, NULL))
		return 0;

	const char *word = ibs_cell(&self->cells, self->guid_column);
	const char *cell = ibs_cell(&self->cells, self->name_column);

	if (!parse_guid(word, strlen(word), &guid))
		return 0;
	self->lines = ahead;
	cell += strspn(cell, "\"");
	ibs_text_clean(name, sizeof(name), cell, strcspn(cell, "\""));

	int rc = add_name(self, guid, name);

	return rc ? rc : 1;
}

static int take_line(struct reader *self)
{
	const struct ibs_lines *lines = &self->lines;
	const char *at = lines->text + strspn(lines->text, SEPARATORS "\"");
	size_t length = strcspn(at, SEPARATORS "\"#");
	char name[IBS_NAME_SIZE];
	uint64_t guid;

	if (!length)
		return 0;

	int rc = self->separator ? take_row(self) : 0;

	if (rc)
		return IBS_MIN(rc, 0);
	if (!parse_guid(at, length, &guid)) {
		if (strcasestr(at, "guid") && take_headings(self))
			return 0;
		if (!is_clutter(self->map, at))
			return ibs_lines_fail(lines, lines->number, self->err,
					      "'%.*s' is not a GUID; " FORM,
					      (int)IBS_MIN(length, 40), at);
		if (!self->clutter)
			self->clutter = lines->number;
		return 0;
	}

	bool quoted = at > lines->text && at[-1] == '"' && at[length] == '"';

	parse_name(at + length + quoted, name);
	return add_name(self, guid, name);
}

static int take_lines(struct reader *self)
{
	int rc;

	self->lines.keeps_tabs = true;
	while ((rc = ibs_lines_next(&self->lines, self->err)) > 0) {
		rc = take_line(self);
		if (rc)
			return rc;
	}
	if (!rc && self->clutter && !self->map->used)
		return ibs_lines_fail(&self->lines, self->clutter, self->err,
				      "this is not a node name map; " FORM);
	return rc;
}

int ibs_name_map_parse(const char *name, const void *bytes, size_t size,
		       struct ibs_name_map **map, struct ibs_error *err)
{
	struct reader reader = { .err = err };
	int rc = ibs_lines_begin(&reader.lines, name, bytes, size, err);

	if (rc)
		return rc;
	reader.map = calloc(1, sizeof(*reader.map));
	rc = reader.map ? take_lines(&reader) : ibs_fail_memory(err);
	ibs_lines_end(&reader.lines);
	if (rc)
		ibs_name_map_destroy(reader.map);
	else
		*map = reader.map;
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
