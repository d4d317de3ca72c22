/* What the latency helper writes, on its way to records and findings. */
#include "analysis/rules/judge.h"
#include "analysis/track/latency.h"
#include "fuzz.h"
#include "model/host.h"
#include "options/parse.h"
#include "output/table.h"
#include "source/latency/news_line.h"

static void check_round_trip(const struct ibs_probe_news *news)
{
	char line[IBS_NEWS_LINE_SIZE] = "";
	FILE *stream = fmemopen(line, sizeof(line), "w");
	struct ibs_probe_news again;

	ibs_news_write(stream, news);
	fclose(stream);
	REQUIRE(strchr(line, '\n') == line + strlen(line) - 1);
	*strchr(line, '\n') = '\0';
	REQUIRE(!ibs_news_parse(line, &again));
	REQUIRE(again.type == news->type && again.at_ns == news->at_ns &&
		again.rtt_ns == news->rtt_ns && again.route == news->route &&
		!strcmp(again.name.peer, news->name.peer));
}

static void sweep(struct ibs_host *host, struct ibs_judge *judge,
		  const struct ibs_options *options, int64_t now_ns)
{
	struct ibs_facts facts = { options, now_ns, .host = host };
	struct ibs_report report = { options };
	struct ibs_walk walk = { &report, fuzz_check_record };

	host->latency.current = host->latency.has_roster;
	REQUIRE(!ibs_track_latency(&host->latency, options, now_ns));
	REQUIRE(!ibs_judge_sweep(judge, &facts, &report));
	REQUIRE(!ibs_walk_findings(&walk) && !ibs_walk_latency(&walk));
	for (uint32_t i = 0; i < host->latency.count; i++) {
		const struct ibs_pair_figures *figures =
			&host->latency.pairs[i].figures;

		REQUIRE(!(figures->p50_us > figures->p99_us));
		REQUIRE(!(figures->loss_ratio < 0 || figures->loss_ratio > 1));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_input input = { data, size };
	char line[IBS_NEWS_LINE_SIZE];
	struct ibs_options options;
	struct ibs_host host = { 0 };
	struct ibs_probe_news news;
	struct ibs_judge judge;
	int64_t now_ns = 0;

	REQUIRE(!ibs_options_init(&options, NULL));
	REQUIRE(!ibs_options_set(&options, "latency-peers", "peers", NULL));
	REQUIRE(!ibs_judge_init(&judge, &options, NULL));
	while (fuzz_line(&input, line, sizeof(line))) {
		if (ibs_news_parse(line, &news))
			continue;
		check_round_trip(&news);
		fuzz_check_text(news.text);
		ibs_latency_take(&host.latency, &news);
		if (news.type == IBS_PROBE_ALIVE)
			sweep(&host, &judge, &options,
			      now_ns += 20 * IBS_NS_PER_S);
	}
	ibs_judge_release(&judge);
	ibs_host_release(&host);
	ibs_options_release(&options);
	return 0;
}
