/* Text that came from the fabric, a file or a user. */
#ifndef IBS_TEXT_H
#define IBS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "0x", 16 digits and the NUL. */
#define IBS_GUID_TEXT_SIZE 19

/*
 * Copies at most @length bytes of @from, or up to a NUL, as printable UTF-8
 * with no space at either end. White space becomes a blank; control codes,
 * direction overrides and broken sequences become '?'. What does not fit in
 * @size is cut between characters. Returns the length of the result.
 */
size_t ibs_text_clean(char *to, size_t size, const char *from, size_t length);

/* Writes @guid as "0x" and 16 lower-case digits, and returns @to. */
char *ibs_text_guid(char to[IBS_GUID_TEXT_SIZE], uint64_t guid);

/*
 * A node that only a sheet names needs a GUID too. These have the group bit, as
 * no real one does, so they sort last. They are left out of all output.
 */
#define IBS_STAND_IN_PREFIX UINT64_C(0xfffe)

static inline uint64_t ibs_guid_stand_in(uint64_t hash)
{
	return IBS_STAND_IN_PREFIX << 48 | (hash & UINT64_MAX >> 16);
}

static inline bool ibs_guid_is_known(uint64_t guid)
{
	return guid >> 48 != IBS_STAND_IN_PREFIX;
}

/* Reads 1 to 16 hex digits, after an optional "0x". Returns 0 or -EINVAL. */
int ibs_text_parse_guid(const char *text, uint64_t *guid);

/*
 * Reads a whole decimal number such as "0.5" or "1e-12", in any locale.
 * Returns 0 or a negative errno. With @rest, text may follow and is pointed to.
 */
int ibs_text_parse_real(const char *text, double *value, const char **rest);

uint64_t ibs_text_hash(const char *text);

#endif
