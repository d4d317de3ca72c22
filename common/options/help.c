#include "options/help.h"

#include <string.h>

#define INDENT 6
#define COLUMNS 79

static void write_wrapped(FILE *to, const char *text)
{
	while (*text) {
		size_t length = strlen(text);

		if (length > COLUMNS - INDENT) {
			const char *blank =
				memrchr(text, ' ', COLUMNS - INDENT + 1);

			length = blank ? (size_t)(blank - text) : length;
		}
		fprintf(to, "%*s%.*s\n", INDENT, "", (int)length, text);
		text += length + (text[length] == ' ');
	}
}

void ibs_options_write_help(FILE *to, const struct ibs_option *table)
{
	const char *section = "";

	for (const struct ibs_option *o = table; o->name; o++) {
		if (!o->help)
			continue;
		if (o->section && strcmp(section, o->section) != 0) {
			section = o->section;
			fprintf(to, "\n%s:\n", section);
		}
		fprintf(to, "  --%s", o->name);
		if (o->argument)
			fprintf(to, " %s", o->argument);
		if (o->type == IBS_OPTION_LIST)
			fputs(" (repeatable)", to);
		else if (o->preset && o->type != IBS_OPTION_FLAG)
			fprintf(to, " (default %s)", o->preset);
		fputc('\n', to);
		write_wrapped(to, o->help);
	}
}
