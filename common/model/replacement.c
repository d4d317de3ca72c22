#include "model/replacement.h"

#include <errno.h>

#include "base/array.h"

int ibs_replacements_add(struct ibs_replacements *list,
			 const struct ibs_replacement *replacement)
{
	if (ibs_array_reserve(list->items, list->capacity, list->count + 1))
		return -ENOMEM;
	list->items[list->count++] = *replacement;
	return 0;
}
