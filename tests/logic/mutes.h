/* What the tests of the mute file share. */
#ifndef LOGIC_MUTES_H
#define LOGIC_MUTES_H

#include <string.h>

#include "state.h"

#define MUTE_FILE "--mute-file mutes "

/* In place and byte for byte, where the fake's "file" renames. */
static inline void write_mutes(const char *text)
{
	write_file("mutes", text, strlen(text));
}

static inline void assert_mutes(unsigned muted, unsigned unmatched)
{
	assert_has(one("ib_collector"), "findings_muted=%u mutes_unmatched=%u",
		   muted, unmatched);
}

#define assert_mutes(...) AT(assert_mutes(__VA_ARGS__))

#endif
