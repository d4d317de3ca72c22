/* A peers file. Each name must be one word, and be read back as it is. */
#include "fuzz.h"
#include "source/latency/news_line.h"
#include "source/latency/peers_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ibs_error err = { "" };
	struct ibs_peers peers;
	int rc = ibs_peers_parse("peers", data, size, &peers, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		REQUIRE(!peers.count);
	}
	if (peers.bad_lines)
		fuzz_check_error(-EINVAL, &peers.first_bad);
	for (uint32_t i = 0; i < IBS_MIN(peers.count, 100); i++) {
		const char *name = ibs_peer_name(&peers, i);
		struct ibs_peers again = { 0 };

		REQUIRE(ibs_news_is_word(name) && strlen(name) < IBS_NAME_SIZE);
		REQUIRE(!i || strcmp(name, ibs_peer_name(&peers, i - 1)) != 0);
		REQUIRE(!ibs_peers_add(&again, name, NULL) && again.count == 1);
		REQUIRE(!strcmp(name, ibs_peer_name(&again, 0)));
		ibs_peers_release(&again);
	}
	ibs_peers_release(&peers);
	return 0;
}
