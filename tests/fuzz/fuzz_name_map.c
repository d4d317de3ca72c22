/* A node name map. */
#include <string.h>

#include "fuzz.h"
#include "model/finding.h"
#include "source/files/name_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ibs_name_map *map = NULL;
	struct ibs_error err = { "" };
	int rc = ibs_name_map_parse("map", data, size, &map, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		fuzz_check_text(err.text);
		REQUIRE(!map);
	}
	/* The seeds' GUIDs are this small. */
	for (uint64_t guid = 0; guid < 16; guid++) {
		const char *name = ibs_name_map_find(map, guid);

		REQUIRE(!name || (*name && strlen(name) < IBS_NAME_SIZE));
		fuzz_check_text(name ? name : "");
	}
	ibs_name_map_destroy(map);
	return 0;
}
