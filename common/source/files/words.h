/*
 * The words of ibnetdiscover's lines. Each ibs_take_ function skips blanks, and
 * moves *@at on only if it matches.
 */
#ifndef IBS_FILES_WORDS_H
#define IBS_FILES_WORDS_H

#include "model/link.h"

/* Room for a time stamp, pdsh's "host:" or a mail's ">" in front. */
#define IBS_PREFIX_WORDS 6

const char *ibs_skip_blanks(const char *at);

/* In any letter case. */
bool ibs_take_word(const char **at, const char *word);

bool ibs_take_number(const char **at, uint32_t *value);

/* With or without "0x". */
bool ibs_take_hex(const char **at, uint64_t *value);

/*
 * "4x" and "HDR". A tool older than the link prints "??" and "???", which leave
 * 0 in @mode, as does a speed newer than ibsweep.
 */
bool ibs_take_width(const char **at, struct ibs_mode *mode);
bool ibs_take_speed(const char **at, struct ibs_mode *mode);

#endif
