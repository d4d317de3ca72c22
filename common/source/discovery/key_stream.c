#include "source/discovery/key_stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/*
 * After the common key: our port's GUID, the number of ports, each one's GUID
 * and key, and up to the end the path of the neighbors. Numbers are of one
 * width and follow each other directly.
 */
#define NUMBER_LENGTH (IBS_GUID_TEXT_SIZE - 1)
#define NEIGHBORS "neighbors"

static char *put_number(char *at, uint64_t number)
{
	return ibs_text_guid(at, number) + NUMBER_LENGTH;
}

char *ibs_key_stream_text(const struct ibs_keys *mkeys, uint64_t own_guid,
			  const char *mkey_file)
{
	const char *slash = mkeys->count ? strrchr(mkey_file, '/') : NULL;
	size_t folder_length = slash ? (size_t)(slash - mkey_file) + 1 : 0;
	char *text = malloc((3 + 2 * (size_t)mkeys->count) * NUMBER_LENGTH +
			    folder_length + sizeof(NEIGHBORS));

	if (!text)
		return NULL;

	char *at = put_number(text, mkeys->common);

	if (!mkeys->count)
		return text;
	at = put_number(put_number(at, own_guid), mkeys->count);
	for (uint32_t i = 0; i < mkeys->count; i++)
		at = put_number(put_number(at, mkeys->listed[i].port_guid),
				mkeys->listed[i].key);
	memcpy(mempcpy(at, mkey_file, folder_length), NEIGHBORS,
	       sizeof(NEIGHBORS));
	return text;
}

static int get_number(FILE *stream, uint64_t *number)
{
	char text[IBS_GUID_TEXT_SIZE];

	if (!fgets(text, sizeof(text), stream) || *text == '\n')
		return -ENODATA;
	return ibs_text_parse_guid(text, number);
}

static int get_ports(FILE *stream, struct ibs_discovery_keys *keys)
{
	uint64_t count, guid, key;

	if (get_number(stream, &count))
		return -EINVAL;
	while (count--) {
		if (get_number(stream, &guid) || get_number(stream, &key))
			return -EINVAL;

		int rc = ibs_keys_add(&keys->mkeys, guid, key);

		if (rc)
			return rc;
	}
	return fread(keys->neighbors_path, 1, PATH_MAX - 1, stream) ? 0 :
								      -EINVAL;
}

int ibs_key_stream_read(FILE *stream, struct ibs_discovery_keys *keys,
			struct ibs_error *err)
{
	*keys = (struct ibs_discovery_keys){ 0 };

	int rc = get_number(stream, &keys->mkeys.common);

	if (rc == -ENODATA)
		return rc;
	if (!rc)
		rc = get_number(stream, &keys->own_guid);
	if (rc == -ENODATA)
		return 0;
	if (!rc)
		rc = get_ports(stream, keys);
	if (rc == -ENOMEM)
		return ibs_fail_memory(err);
	return rc ? ibs_fail(err, EINVAL, "the input is no M_Key") : 0;
}
