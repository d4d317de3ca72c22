/*
 * ibsweep-reference: copies standard input, and regenerates the text
 * between a line with "BEGIN GENERATED PART" and one with "END GENERATED".
 * Given a PART, it writes only that part. "make reference" runs it.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "reference.h"

static const struct {
	const char *name;
	void (*write)(void);
} parts[] = {
	{ "options-markdown", ibs_reference_options_markdown },
	{ "options-roff", ibs_reference_options_roff },
	{ "keys-roff", ibs_reference_keys_roff },
	{ "tags-markdown", ibs_reference_tags_markdown },
	{ "records-markdown", ibs_reference_records_markdown },
	{ "prometheus-names", ibs_reference_prometheus_names },
	{ "index-template", ibs_reference_index_template },
};

static bool write_part(const char *name)
{
	int length = (int)strcspn(name, " \n");

	for (size_t i = 0; i < IBS_ARRAY_SIZE(parts); i++) {
		if (strncmp(name, parts[i].name, length) != 0 ||
		    parts[i].name[length])
			continue;
		parts[i].write();
		return true;
	}
	fprintf(stderr, "ibsweep-reference: no part \"%.*s\"\n", length, name);
	return false;
}

static bool refresh(void)
{
	static const char begin[] = "BEGIN GENERATED ";
	bool inside = false;
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		if (inside && !strstr(line, "END GENERATED"))
			continue;
		fputs(line, stdout);

		const char *marker = strstr(line, begin);

		inside = marker != NULL;
		if (marker && !write_part(marker + strlen(begin)))
			return false;
	}
	if (inside)
		fputs("ibsweep-reference: END GENERATED is missing\n", stderr);
	return !inside;
}

int main(int argc, char **argv)
{
	bool done = argc > 1 ? write_part(argv[1]) : refresh();

	return done && !fflush(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
