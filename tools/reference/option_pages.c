#include <stdio.h>
#include <string.h>

#include "options/parse.h"
#include "reference.h"

static bool opens_section(const struct ibs_option *option)
{
	return option == ibs_option_table ||
	       strcmp(option->section, option[-1].section) != 0;
}

static bool is_number(const struct ibs_option *option)
{
	return option->type == IBS_OPTION_INTEGER ||
	       option->type == IBS_OPTION_REAL ||
	       option->type == IBS_OPTION_SECONDS;
}

/* Prints @text with a backslash before each of the @special characters. */
static void put(const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			putchar('\\');
		putchar(*text);
	}
}

static void put_roff_meaning(const struct ibs_option *option)
{
	char allowed[128];

	put(option->help, "-");
	if (is_number(option)) {
		fputs(" Takes ", stdout);
		put(ibs_option_allows(option, allowed, sizeof(allowed)), "-");
		putchar('.');
	}
	if (option->type == IBS_OPTION_LIST)
		fputs(" May be given many times.", stdout);
}

void ibs_reference_options_markdown(void)
{
	for (const struct ibs_option *o = ibs_option_table; o->name; o++) {
		if (opens_section(o))
			printf("\n## %s\n\n"
			       "| Option | Default (range) | Meaning |\n"
			       "|---|---|---|\n",
			       o->section);
		printf("| `--%s%s", o->name, o->argument ? " " : "");
		put(o->argument ? o->argument : "", "|");
		printf("` | %s", o->preset ? o->preset : "");
		if (is_number(o))
			printf(" (%.10g to %.10g)", o->min, o->max);
		fputs(" | ", stdout);
		put(o->help, "|");
		puts(o->type == IBS_OPTION_LIST ? " Repeatable. |" : " |");
	}
	putchar('\n');
}

static void write_roff(bool keys)
{
	for (const struct ibs_option *o = ibs_option_table; o->name; o++) {
		const char *argument = o->argument;

		if (opens_section(o))
			printf(".SS %s\n", o->section);
		printf(".TP\n\\fB%s", keys ? "" : "\\-\\-");
		put(keys ? o->key : o->name, "-");
		fputs("\\fR", stdout);
		if (!argument && keys)
			argument = "true|false";
		if (argument)
			printf(" \\fI%s\\fR", argument);
		putchar('\n');
		put_roff_meaning(o);
		if (o->preset && argument) {
			fputs(" Default: ", stdout);
			put(o->preset, "-");
			putchar('.');
		}
		putchar('\n');
	}
}

void ibs_reference_options_roff(void)
{
	write_roff(false);
}

void ibs_reference_keys_roff(void)
{
	write_roff(true);
}
