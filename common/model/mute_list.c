#include "model/mute_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "model/graph.h"

/*
 * A name is kept only as its 64-bit hash, and a pattern under the hash of its
 * stem: what comes before the first wildcard.
 */
struct ibs_mute_key {
	char *pattern; /* or NULL */
	uint32_t mute, next;
};

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a, blind to letter case in any locale. */
static uint64_t hash_on(uint64_t hash, char byte)
{
	if (byte >= 'A' && byte <= 'Z')
		byte += 'a' - 'A';
	return (hash ^ (unsigned char)byte) * UINT64_C(0x100000001b3);
}

/* Takes @pattern, also on failure. */
static int add_key(struct ibs_mute_list *list, uint64_t hash, char *pattern)
{
	struct ibs_mute_key key = { pattern, list->count - 1,
				    ibs_index_get(&list->by_hash, hash) };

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

int ibs_mute_list_add_name(struct ibs_mute_list *list, const char *pattern)
{
	size_t stem = strcspn(pattern, "*?[\\");
	uint64_t hash = HASH_START;

	if (stem >= sizeof(list->stem_lengths))
		return 0;
	for (size_t i = 0; i < stem; i++)
		hash = hash_on(hash, pattern[i]);
	if (!pattern[stem])
		return add_key(list, hash_on(hash, '\0'), NULL);

	char *copy = strdup(pattern);

	list->stem_lengths[stem] = true;
	return copy ? add_key(list, hash, copy) : -ENOMEM;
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

bool ibs_mute_list_by_name(const struct ibs_mute_list *list, const char *name,
			   ibs_mute_visitor *visit, void *context)
{
	uint64_t hash = HASH_START;

	for (size_t i = 0; i < sizeof(list->stem_lengths); i++) {
		if (list->stem_lengths[i] &&
		    visit_keys(list, hash, visit, context))
			return true;
		hash = hash_on(hash, name[i]);
		if (!name[i])
			return visit_keys(list, hash, visit, context);
	}
	return false;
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
