/* Text, the helper's graph, and attributes written out byte by byte. */
#include <stdlib.h>
#include <string.h>

#include <infiniband/mad.h>

#include "base/text.h"
#include "source/discovery/graph_stream.h"
#include "source/mad/pma.h"
#include "source/mad/smp.h"
#include "unit.h"

TEST(hostile_text_comes_out_printable)
{
	static const char *const cases[][2] = {
		{ "  a  b\t\r\n", "a  b" },
		{ "\x1b[2Jx\x7f", "?[2Jx?" },
		{ "n\xc5\x93ud", "n\xc5\x93ud" },
		{ "\xc2\x9b\xe2\x80\xae", "??" },
		{ "\xc0\xaf\xed\xa0\x80", "?????" },
		{ "cut\xe2\x82", "cut??" },
	};
	char text[16];

	for (size_t i = 0; i < IBS_ARRAY_SIZE(cases); i++) {
		ibs_text_clean(text, sizeof(text), cases[i][0], 64);
		assert_string_equal(text, cases[i][1]);
	}
	assert_int_equal(ibs_text_clean(text, 3, "a\xc5\x93", 3), 1);
}

TEST(cleaning_twice_changes_nothing)
{
	for (uint64_t seed = 1, random = 1; seed <= 5000; seed++) {
		char raw[64], once[65], twice[65];
		size_t size = 1 + unit_random(&random) % sizeof(once);

		for (size_t i = 0; i < sizeof(raw); i++)
			raw[i] = (char)unit_random(&random);
		assert_true(ibs_text_clean(once, size, raw, sizeof(raw)) <
			    size);
		ibs_text_clean(twice, sizeof(twice), once, sizeof(once));
		assert_string_equal(once, twice);
		assert_null(strpbrk(once, "\n\r\t\x1b"));
	}
}

TEST(each_newer_speed_field_counts_only_where_it_is_valid)
{
	uint8_t data[64] = {
		[29] = 0x13, [31] = 0x02, [32] = 0x74, [33] = 0x52,
		[35] = 0x47, [56] = 0x29, [62] = 0x8f, [63] = 0x0f
	};
	struct ibs_address address = { 0 };
	struct ibs_link link;

	ibs_smp_link(data, &address, &link);
	assert_int_equal(link.mode.speed, IBS_QDR);
	address.capabilities = 0x4000;
	ibs_smp_link(data, &address, &link);
	assert_int_equal(link.mode.speed, IBS_NDR);
	address.capabilities2 = 0x800;
	ibs_smp_link(data, &address, &link);
	assert_int_equal(ibs_mode_rate_bps(link.mode), 800000000000);
	/* 2X has the highest bit, and is not the widest. */
	assert_int_equal(ibs_link_best_mode(&link, &link).width, 4);

	data[56] = 0x40;
	ibs_smp_link(data, &address, &link);
	assert_int_equal(link.mode.width, 4);
	assert_int_equal(link.mode.speed, IBS_SPEED_UNKNOWN);
}

TEST(narrow_counters_stand_at_their_bytes)
{
	uint8_t data[192] = {
		[5] = 1,   [6] = 2,   [7] = 3,	 [9] = 4,  [11] = 5,
		[13] = 6,  [15] = 7,  [16] = 8,	 [17] = 9, [19] = 0xab,
		[21] = 99, [23] = 12, [43] = 13, [27] = 21
	};
	struct ibs_pma_caps pma_caps = { .wait = true };
	struct ibs_reading reading = { 0 };

	ibs_pma_narrow(data, &pma_caps, &reading, 1);
	for (int i = IBS_FIRST_ERROR; i < IBS_COUNTER_COUNT; i++)
		assert_int_equal(reading.raw[i], i - IBS_FIRST_ERROR + 1);
	assert_int_equal(reading.raw[IBS_XMIT_DATA], 21);
	assert_false(reading.present & IBS_CAST_COUNTERS);
}

/* Their places are written out in pma.c, and rdma-core has its own table. */
TEST(counters_are_what_libibmad_reads)
{
#define BOTH(name)                                     \
	{                                              \
		IB_PC_##name##_F, IB_PC_EXT_##name##_F \
	}
	static const enum MAD_FIELDS fields[IBS_COUNTER_COUNT][2] = {
		BOTH(XMT_BYTES),
		BOTH(RCV_BYTES),
		BOTH(XMT_PKTS),
		BOTH(RCV_PKTS),
		{ IB_NO_FIELD, IB_PC_EXT_XMT_UPKTS_F },
		{ IB_NO_FIELD, IB_PC_EXT_RCV_UPKTS_F },
		{ IB_NO_FIELD, IB_PC_EXT_XMT_MPKTS_F },
		{ IB_NO_FIELD, IB_PC_EXT_RCV_MPKTS_F },
		BOTH(ERR_SYM),
		BOTH(LINK_RECOVERS),
		BOTH(LINK_DOWNED),
		BOTH(ERR_RCV),
		BOTH(ERR_PHYSRCV),
		BOTH(ERR_SWITCH_REL),
		BOTH(XMT_DISCARDS),
		BOTH(ERR_XMTCONSTR),
		BOTH(ERR_RCVCONSTR),
		BOTH(ERR_LOCALINTEG),
		BOTH(ERR_EXCESS_OVR),
		BOTH(VL15_DROPPED),
		BOTH(XMT_WAIT),
	};
	const struct ibs_pma_caps old = { .wait = true };
	const struct ibs_pma_caps recent = { true, true, true, true, true };

	for (uint64_t round = 0, seed = 1; round < 100; round++) {
		struct ibs_reading narrow = { 0 }, wide = { 0 };
		uint8_t data[192];

		for (size_t i = 0; i < sizeof(data); i++)
			data[i] = (uint8_t)unit_random(&seed);
		ibs_pma_narrow(data, &old, &narrow, 1);
		ibs_pma_wide(data, &recent, &wide, 1);
		for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
			assert_int_equal(
				narrow.raw[i],
				fields[i][0] ?
					mad_get_field(data, 0, fields[i][0]) :
					0);
			assert_int_equal(
				wide.raw[i],
				mad_get_field64(data, 0, fields[i][1]));
		}
	}
}

TEST(wide_errors_count_only_where_they_are_offered)
{
	uint8_t info[192] = { [2] = 0x53, [7] = 0x2 << 5 }, data[192] = { 0 };
	struct ibs_pma_caps pma_caps = { 0 };
	struct ibs_reading reading = { 0 };

	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		data[8 + 8 * i] = (uint8_t)(i + 1);
	ibs_pma_capabilities(info, &pma_caps);
	ibs_pma_wide(data, &pma_caps, &reading, 1);
	for (uint64_t i = 0; i < IBS_COUNTER_COUNT; i++)
		assert_int_equal(reading.raw[i], (i + 1) << 56);

	info[7] = 0;
	reading.present = 0;
	ibs_pma_capabilities(info, &pma_caps);
	ibs_pma_wide(data, &pma_caps, &reading, 1);
	assert_int_equal(reading.present, IBS_TRAFFIC_COUNTERS);
}

static struct ibs_graph *random_graph(uint64_t *seed)
{
	struct ibs_graph *graph = ibs_graph_create();

	for (uint64_t guid = 1; guid <= 6; guid++) {
		struct ibs_node node = { .guid = guid,
					 .type = guid % 3,
					 .port_count =
						 1 + unit_random(seed) % 4 };

		assert_true(ibs_graph_add_node(graph, &node, NULL) >= 0);
	}
	for (int i = 0; i < 10; i++) {
		uint32_t port = unit_random(seed) % graph->port_count;

		ibs_graph_connect(graph, port,
				  unit_random(seed) % graph->port_count);
		graph->ports[port].address.lid =
			unit_random(seed) % IBS_MAX_LID;
	}
	graph->local_port = 0;
	return graph;
}

static int read_bytes(char *bytes, size_t size, struct ibs_graph **graph)
{
	FILE *stream = fmemopen(bytes, size, "r");
	int rc = ibs_graph_read(stream, graph, NULL);

	fclose(stream);
	return rc;
}

TEST(a_graph_arrives_whole_or_not_at_all)
{
	for (uint64_t seed = 1, random = 1; seed <= 10; seed++) {
		struct ibs_graph *sent = random_graph(&random), *got = NULL;
		char *bytes;
		size_t size;
		FILE *stream = open_memstream(&bytes, &size);

		assert_int_equal(ibs_graph_write(sent, stream), 0);
		fclose(stream);
		for (size_t cut = 1; cut < size; cut++)
			assert_int_equal(read_bytes(bytes, cut, &got),
					 -EBADMSG);
		assert_int_equal(read_bytes(bytes, size, &got), 0);
		assert_int_equal(got->port_count, sent->port_count);
		for (uint32_t i = 0; i < sent->port_count; i++) {
			assert_int_equal(got->ports[i].peer,
					 sent->ports[i].peer);
			assert_int_equal(got->ports[i].address.lid,
					 sent->ports[i].address.lid);
		}
		ibs_graph_destroy(got);
		ibs_graph_destroy(sent);
		free(bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hostile_text_comes_out_printable),
		cmocka_unit_test(cleaning_twice_changes_nothing),
		cmocka_unit_test(
			each_newer_speed_field_counts_only_where_it_is_valid),
		cmocka_unit_test(narrow_counters_stand_at_their_bytes),
		cmocka_unit_test(counters_are_what_libibmad_reads),
		cmocka_unit_test(wide_errors_count_only_where_they_are_offered),
		cmocka_unit_test(a_graph_arrives_whole_or_not_at_all),
	};

	return cmocka_run_group_tests_name("codecs", tests, NULL, NULL);
}
