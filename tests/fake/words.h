/* The words of the line that fake_do() is running. A bad one aborts. */
#ifndef FAKE_WORDS_H
#define FAKE_WORDS_H

#include <stdlib.h>
#include <string.h>

#include "fabric.h"

struct fake_verb {
	const char *usage; /* NULL ends a table */
	void (*run)(void);
};

extern const struct fake_verb fake_hardware_verbs[], fake_table_verbs[];

/* What is left of the line. */
extern char *fake_rest;

static inline const char *optional(const char *otherwise)
{
	const char *found = strtok_r(NULL, " ", &fake_rest);

	return found ? found : otherwise;
}

static inline const char *word(void)
{
	const char *found = optional(NULL);

	if (!found)
		die("a word is missing");
	return found;
}

static inline uint64_t integer_of(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (*end)
		fake_die("%s is no whole number", text);
	return value;
}

static inline double real_of(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (*end)
		fake_die("%s is no number", text);
	return value;
}

/* The position of @text among @words, which end with NULL. */
static inline unsigned choice_of(const char *text, const char *const *words)
{
	for (unsigned i = 0; words[i]; i++)
		if (!strcmp(words[i], text))
			return i;
	fake_die("%s is no choice here", text);
}

#define CHOICE(text, ...) \
	choice_of(text, (const char *const[]){ __VA_ARGS__, NULL })

#endif
