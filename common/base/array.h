/* Arrays that grow. */
#ifndef IBS_ARRAY_H
#define IBS_ARRAY_H

#include <stddef.h>
#include <stdint.h>

/*
 * Makes room for @wanted items of @item_size in the array whose pointer is at
 * @array_pointer. New items are not cleared. Returns 0, or -ENOMEM with the
 * array as it was.
 */
int ibs_array_grow(void *array_pointer, uint32_t *capacity, size_t wanted,
		   size_t item_size);

#define ibs_array_reserve(array, capacity, wanted) \
	ibs_array_grow(&(array), &(capacity), wanted, sizeof(*(array)))

/* calloc() that gives NULL only if memory runs out, even for no items. */
void *ibs_array_create(size_t count, size_t item_size);

#endif
