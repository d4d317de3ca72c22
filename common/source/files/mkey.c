#include "source/files/mkey.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "source/files/text_file.h"

/* Returns whether the line is meant as a key; *@text is then the number. */
static bool holds_key(char *line, const char **text)
{
	char *rest;

	line[strcspn(line, "#")] = '\0';

	const char *first = strtok_r(line, " =", &rest);
	const char *second = first ? strtok_r(NULL, " =", &rest) : NULL;

	*text = second ? second : first;
	return first && (!second || !strcasecmp(first, "m_key") ||
			 !strcasecmp(first, "mkey"));
}

static int parse(struct ibs_lines *lines, uint64_t *mkey, struct ibs_error *err)
{
	unsigned found = 0;
	const char *text;
	int rc;

	while ((rc = ibs_lines_next(lines, err)) > 0) {
		uint64_t key;

		if (!holds_key(lines->text, &text) ||
		    ibs_text_parse_guid(text, &key))
			continue;
		/* OpenSM would read such digits as a decimal number. */
		if (key > 9 && !text[strspn(text, "0123456789")])
			return ibs_lines_fail(lines, lines->number, err,
					      "the M_Key could be decimal or "
					      "hexadecimal: write it with 0x");
		if (found && key != *mkey)
			return ibs_lines_fail(lines, lines->number, err,
					      "a second M_Key, after that of "
					      "line %u: keep one",
					      found);
		*mkey = key;
		found = lines->number;
	}
	if (!rc && !found)
		return ibs_fail(err, EINVAL,
				"%s holds no M_Key: write it on a line of its "
				"own, as 0x and up to 16 digits",
				lines->name);
	return rc;
}

int ibs_mkey_load(const char *path, uint64_t *mkey, struct ibs_error *err)
{
	struct ibs_file file = { 0 };
	struct ibs_lines lines;
	uint64_t key = 0;
	int rc = path ? ibs_file_load(path, &file, err) : 0;

	if (path && !rc)
		rc = ibs_lines_begin(&lines, path, file.bytes, file.size, err);
	if (path && !rc) {
		rc = parse(&lines, &key, err);
		ibs_lines_end(&lines);
	}
	if (!rc)
		*mkey = key;
	free(file.bytes);
	return rc;
}
