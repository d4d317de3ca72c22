/* An M_Key file. No message may repeat any of it. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "source/files/mkey.h"

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)
/* More hexadecimal digits in a row than any word or line number has. */
#define KEY_DIGITS 6

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("key", 0);
	struct ibs_error err = { "" };
	uint64_t key = UNTOUCHED;
	char path[32];

	REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	int rc = ibs_mkey_load(path, &key, &err);

	close(fd);
	if (!rc)
		return 0;
	fuzz_check_error(rc, &err);
	fuzz_check_text(err.text);
	REQUIRE(key == UNTOUCHED);
	for (const char *at = err.text; *at; at++)
		REQUIRE(strspn(at, "0123456789abcdefABCDEF") < KEY_DIGITS);
	return 0;
}
