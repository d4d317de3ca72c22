/* FNV-1a. State files hold such hashes, so it must not change. */
#ifndef IBS_HASH_H
#define IBS_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IBS_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t ibs_hash_byte(uint64_t hash, uint8_t byte)
{
	return (hash ^ byte) * UINT64_C(0x100000001b3);
}

/* Blind to letter case, in any locale. */
static inline uint64_t ibs_hash_letter(uint64_t hash, char letter)
{
	bool is_upper = letter >= 'A' && letter <= 'Z';

	return ibs_hash_byte(hash, is_upper ? letter + 'a' - 'A' : letter);
}

static inline uint64_t ibs_hash_bytes(uint64_t hash, const void *bytes,
				      size_t size)
{
	for (const uint8_t *at = bytes; size--; at++)
		hash = ibs_hash_byte(hash, *at);
	return hash;
}

#endif
