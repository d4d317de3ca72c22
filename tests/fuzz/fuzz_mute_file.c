/* A mute file, with its host lists and dates. */
#include "analysis/findings/mute.h"
#include "fuzz.h"
#include "source/files/mute_file.h"

static void check_list(const struct ibs_mute_list *list)
{
	unsigned line = 1;

	for (uint32_t i = 0; i < list->count; i++) {
		const struct ibs_mute *mute = &list->items[i];

		REQUIRE(mute->line >= line);
		line = mute->line;
		/* No line mutes everything without saying so. */
		REQUIRE(mute->kind < IBS_KIND_COUNT || mute->node[0]);
		REQUIRE(ibs_mute_has_port(mute, 1, IBS_MAX_NODE_PORTS));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ibs_mute_version version = { 0 };
	struct ibs_mutes mutes = { .file = &version };
	struct ibs_finding finding = {
		.kind = IBS_LINK_DOWN,
		.subject.place = { .guid = 1,
				   .port = 7,
				   .type = IBS_SWITCH,
				   .name = "MF0;leaf01:MQM8700/U1" },
		.subject.peer = { .guid = 2,
				  .port = 1,
				  .type = IBS_HCA,
				  .name = "gpu01.example.org mlx5_0" },
	};
	struct ibs_error err = { "" };
	int rc = ibs_mute_file_parse("mutes", data, size, &version.list,
				     &fuzz_hooks, &err);

	if (rc) {
		fuzz_check_error(rc, &err);
		REQUIRE(!version.list.count);
	}
	check_list(&version.list);
	REQUIRE(!ibs_muted(&mutes, &finding) || version.list.count);
	ibs_mute_list_release(&version.list);
	return 0;
}
