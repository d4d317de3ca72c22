#define LOGIC_KEEP_CALLER
#include "gpu_site.h"

#include <math.h>

void build_gpu_site(void)
{
	new_world();
	for (int spine = 1; spine <= 3; spine++)
		fake_do("node switch spine%d 12", spine);
	for (int leaf = 1; leaf <= 6; leaf++) {
		fake_do("node switch leaf%d 12", leaf);
		for (int port = 1; port <= 6; port++) {
			int host = 6 * (leaf - 1) + port;

			fake_do("node hca gpu%02d", host);
			fake_do("cable leaf%d:%d gpu%02d", leaf, port, host);
		}
		for (int spine = 1; spine <= 3; spine++)
			fake_do("cable leaf%d:%d spine%d:%d", leaf, 6 + spine,
				spine, leaf);
	}
	fake_do("sm gpu02 master");
}

void watch_gpu_site(double interval_s)
{
	start("--mute sm_no_standby");
	sweeps(4, interval_s);
}

void sweep_for(double seconds, double interval_s)
{
	int64_t until_ns = fake_now_ns() + llround(seconds * 1e9);

	while (fake_now_ns() < until_ns)
		sweeps(1, interval_s);
}
