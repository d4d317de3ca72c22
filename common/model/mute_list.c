#include "model/mute_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "model/graph.h"

/*
 * A name is kept only as its 64-bit hash, and a pattern under the hash of a
 * stem: a piece of plain text in it, which all that it matches must hold.
 */
struct ibs_mute_key {
	char *pattern; /* or NULL */
	uint32_t mute, next;
	uint32_t rank; /* how many have this hash, up to this one */
};

#define MAX_STEM 63
#define WILDCARDS "*?[\\"

static uint64_t hash_of(const char *text, size_t length)
{
	uint64_t hash = IBS_HASH_START;

	for (size_t i = 0; i < length; i++)
		hash = ibs_hash_letter(hash, text[i]);
	return hash;
}

static uint32_t count_keys(const struct ibs_mute_list *list, uint64_t hash)
{
	uint32_t last = ibs_index_get(&list->by_hash, hash);

	return last == IBS_NONE ? 0 : list->keys[last].rank;
}

/* Takes @pattern, also on failure. */
static int add_key(struct ibs_mute_list *list, uint64_t hash, char *pattern)
{
	struct ibs_mute_key key = { pattern, list->count - 1,
				    ibs_index_get(&list->by_hash, hash),
				    count_keys(list, hash) + 1 };

	if (ibs_array_reserve(list->keys, list->key_capacity,
			      list->key_count + 1) ||
	    ibs_index_put(&list->by_hash, hash, list->key_count)) {
		free(pattern);
		return -ENOMEM;
	}
	list->keys[list->key_count++] = key;
	return 0;
}

int ibs_mute_list_add(struct ibs_mute_list *list, const struct ibs_mute *mute)
{
	if (ibs_array_reserve(list->items, list->capacity, list->count + 1))
		return -ENOMEM;
	list->items[list->count++] = *mute;
	return mute->node[0] ? 0 : add_key(list, 0, NULL);
}

struct stem {
	uint64_t hash;
	size_t length;
};

/* The one that the fewest patterns have taken, and of those the longest. */
static struct stem choose_stem(const struct ibs_mute_list *list,
			       const char *pattern)
{
	/* Where a class ends is for fnmatch() to say: no later than this. */
	const char *last_bracket = strrchr(pattern, ']');
	struct stem best = { IBS_HASH_START, 0 };
	uint32_t fewest = UINT32_MAX;

	for (const char *at = pattern;; at++) {
		size_t length = strcspn(at, WILDCARDS);
		struct stem stem = { .length = IBS_MIN(length, MAX_STEM) };

		stem.hash = hash_of(at, stem.length);

		uint32_t taken = count_keys(list, stem.hash);

		if (length && (taken < fewest || (taken == fewest &&
						  stem.length > best.length))) {
			best = stem;
			fewest = taken;
		}
		at += length;
		if (!*at)
			return best;
		if (*at == '[' && last_bracket && last_bracket > at)
			at = last_bracket;
	}
}

int ibs_mute_list_add_name(struct ibs_mute_list *list, const char *pattern)
{
	if (!strpbrk(pattern, WILDCARDS))
		return add_key(list, hash_of(pattern, strlen(pattern) + 1),
			       NULL);

	struct stem stem = choose_stem(list, pattern);
	char *copy = strdup(pattern);

	list->stem_lengths |= UINT64_C(1) << stem.length;
	return copy ? add_key(list, stem.hash, copy) : -ENOMEM;
}

int ibs_mute_list_add_guid(struct ibs_mute_list *list, uint64_t guid)
{
	return guid ? add_key(list, guid, NULL) : 0;
}

void ibs_mute_list_release(struct ibs_mute_list *list)
{
	for (uint32_t i = 0; i < list->key_count; i++)
		free(list->keys[i].pattern);
	free(list->keys);
	free(list->items);
	ibs_index_release(&list->by_hash);
	*list = (struct ibs_mute_list){ 0 };
}

static bool visit_keys(const struct ibs_mute_list *list, uint64_t hash,
		       ibs_mute_visitor *visit, void *context)
{
	for (uint32_t i = ibs_index_get(&list->by_hash, hash); i != IBS_NONE;
	     i = list->keys[i].next)
		if (visit(context, &list->items[list->keys[i].mute],
			  list->keys[i].pattern))
			return true;
	return false;
}

/* Visits the patterns whose stem @text begins with. */
static bool visit_stems(const struct ibs_mute_list *list, const char *text,
			ibs_mute_visitor *visit, void *context)
{
	uint64_t hash = IBS_HASH_START;

	for (uint64_t lengths = list->stem_lengths >> 1; lengths && *text;
	     lengths >>= 1) {
		hash = ibs_hash_letter(hash, *text++);
		if ((lengths & 1) && visit_keys(list, hash, visit, context))
			return true;
	}
	return false;
}

bool ibs_mute_list_by_name(const struct ibs_mute_list *list, const char *name,
			   ibs_mute_visitor *visit, void *context)
{
	for (const char *at = name; *at; at++)
		if (visit_stems(list, at, visit, context))
			return true;
	return visit_keys(list, IBS_HASH_START, visit, context) ||
	       visit_keys(list, hash_of(name, strlen(name) + 1), visit,
			  context);
}

bool ibs_mute_list_by_guid(const struct ibs_mute_list *list, uint64_t guid,
			   ibs_mute_visitor *visit, void *context)
{
	return visit_keys(list, guid, visit, context);
}

bool ibs_mute_has_port(const struct ibs_mute *mute, unsigned first,
		       unsigned last)
{
	const uint64_t *ports = mute->ports;

	for (unsigned n = first; n <= IBS_MIN(last, IBS_MAX_NODE_PORTS); n++)
		if (ports[n / 64] >> n % 64 & 1)
			return true;
	return !(ports[0] | ports[1] | ports[2] | ports[3]);
}
