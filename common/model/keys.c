#include "model/keys.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

int ibs_keys_add(struct ibs_keys *keys, uint64_t port_guid, uint64_t key)
{
	if (ibs_keys_lists(keys, port_guid))
		return ibs_key_of(keys, port_guid) == key ? 0 : -EEXIST;
	if (ibs_array_reserve(keys->listed, keys->capacity, keys->count + 1) ||
	    ibs_index_put(&keys->by_guid, port_guid, keys->count))
		return -ENOMEM;
	keys->listed[keys->count++] = (struct ibs_port_key){ port_guid, key };
	return 0;
}

bool ibs_keys_lists(const struct ibs_keys *keys, uint64_t port_guid)
{
	return ibs_index_get(&keys->by_guid, port_guid) != IBS_NONE;
}

uint64_t ibs_key_of(const struct ibs_keys *keys, uint64_t port_guid)
{
	if (!keys)
		return 0;

	uint32_t at = ibs_index_get(&keys->by_guid, port_guid);

	return at == IBS_NONE ? keys->common : keys->listed[at].key;
}

static bool agrees_with_list(const struct ibs_keys *keys,
			     const struct ibs_keys *list)
{
	for (uint32_t i = 0; i < list->count; i++)
		if (ibs_key_of(keys, list->listed[i].port_guid) !=
		    list->listed[i].key)
			return false;
	return true;
}

bool ibs_keys_equal(const struct ibs_keys *a, const struct ibs_keys *b)
{
	return a->common == b->common && agrees_with_list(a, b) &&
	       agrees_with_list(b, a);
}

void ibs_keys_release(struct ibs_keys *keys)
{
	free(keys->listed);
	ibs_index_release(&keys->by_guid);
	*keys = (struct ibs_keys){ 0 };
}
