/* A topology file; or two, with a form feed between, which are compared. */
#include <string.h>

#include "analysis/topology/cabling.h"
#include "analysis/topology/port_guids.h"
#include "fuzz.h"
#include "source/files/topology_file.h"

static struct ibs_graph *parse(const uint8_t *data, size_t size)
{
	struct ibs_graph *graph = NULL;
	struct ibs_error err = { "" };
	int rc = ibs_topology_parse("topology", data, size, &graph, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		fuzz_check_text(err.text);
		REQUIRE(!graph);
	} else {
		fuzz_check_graph(graph);
	}
	return graph;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
	size_t length = feed ? (size_t)(feed - data) : size;
	struct ibs_graph *expected = parse(data, length);
	struct ibs_graph *found =
		feed ? parse(feed + 1, size - length - 1) : NULL;
	struct ibs_cabling cabling = { 0 };

	if (expected && found) {
		REQUIRE(!ibs_graph_learn_guids(expected, found));
		fuzz_check_graph(expected);
		REQUIRE(!ibs_cabling_compare(expected, found, &cabling));
	}
	ibs_cabling_release(&cabling);
	ibs_graph_destroy(expected);
	ibs_graph_destroy(found);
	return 0;
}
