/*
 * The discovery helper's graph. The input is laid over a sound stream by
 * exclusive or, so that it need not guess this build's structures.
 */
#include "fuzz.h"
#include "source/discovery/graph_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char bytes[8192];
	struct fuzz_input input = { data, size };
	struct ibs_graph *graph = fuzz_fabric(fuzz_byte(&input));
	FILE *stream = fmemopen(bytes, sizeof(bytes), "w");
	struct ibs_error err = { "" };

	REQUIRE(stream && !ibs_graph_write(graph, stream));
	ibs_graph_destroy(graph);
	graph = NULL;

	size_t length = (size_t)ftell(stream), cut = fuzz_byte(&input);

	fclose(stream);
	/* Each three bytes are a place and a change. */
	bool sound = !cut && !input.size;

	while (input.size) {
		uint16_t at;

		fuzz_take(&input, &at, sizeof(at));
		bytes[at % length] ^= (char)fuzz_byte(&input);
	}
	stream = fmemopen(bytes, length - cut * (length - 1) / 255, "r");
	REQUIRE(stream);

	int rc = ibs_graph_read(stream, &graph, &err);

	REQUIRE(!sound || !rc);
	if (rc)
		fuzz_check_error(rc, &err);
	else
		fuzz_check_graph(graph);
	ibs_graph_destroy(graph);
	fclose(stream);
	return 0;
}
