/* A file of keys, or the neighbors beside it. No message may repeat any of it.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "source/discovery/key_stream.h"
#include "source/files/key_file.h"
#include "source/files/neighbors.h"

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)
/* More hexadecimal digits in a row than any word or line number has. */
#define KEY_DIGITS 6

static void check_message(int rc, const struct ibs_error *err)
{
	fuzz_check_error(rc, err);
	fuzz_check_text(err->text);
	for (const char *at = err->text; *at; at++)
		REQUIRE(strspn(at, "0123456789abcdefABCDEF") < KEY_DIGITS);
}

static void check_handover(const struct ibs_keys *keys)
{
	char *text = ibs_key_stream_text(keys, 1, "cache/guid2mkey");
	FILE *stream = text ? fmemopen(text, strlen(text), "r") : NULL;
	struct ibs_discovery_keys taken;

	REQUIRE(stream && !ibs_key_stream_read(stream, &taken, NULL));
	REQUIRE(ibs_keys_equal(keys, &taken.mkeys));
	ibs_keys_release(&taken.mkeys);
	fclose(stream);
	free(text);
}

static void read_keys(const char *path, enum ibs_key_kind kind)
{
	struct ibs_keys keys = { UNTOUCHED };
	struct ibs_error err = { "" };
	int rc = ibs_key_file_load(path, kind, &keys, &err);

	if (rc) {
		check_message(rc, &err);
		REQUIRE(keys.common == UNTOUCHED && !keys.listed);
		return;
	}
	REQUIRE(!keys.count || !keys.common);
	REQUIRE(!ibs_keys_lists(&keys, 0));
	check_handover(&keys);
	ibs_keys_release(&keys);
}

static void read_neighbors(const char *path)
{
	struct ibs_neighbors neighbors = { 0 };
	struct ibs_error err = { "" };
	int rc = ibs_neighbors_load(path, &neighbors, &err);

	if (rc)
		check_message(rc, &err);
	ibs_neighbors_release(&neighbors);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("key", 0);
	char path[32];

	REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	read_keys(path, IBS_M_KEY);
	read_keys(path, IBS_VS_KEY);
	read_neighbors(path);
	close(fd);
	return 0;
}
