#include <stdlib.h>

#include "fabric.h"
#include "probe.h"
#include "slurm.h"

struct fake_taps fake_taps;

void fake_begin(void)
{
	fake_taps = (struct fake_taps){ 0 };
	fake_squeue = fake_sinfo = (struct fake_command){ 0 };
	fake_probe_reset();
	setenv("IBSWEEP_DISCOVER", "ibsweep-discover", 1);
	fake_fabric_create();
	fake_files_create();
}

void fake_end(void)
{
	fake_files_destroy();
	fake_fabric_destroy();
}

int64_t fake_now_ns(void)
{
	return fake->now_ns;
}

/* The model's clock. */
uint64_t now_ns(void)
{
	return (uint64_t)fake->now_ns;
}

void fake_wait_ns(int64_t ns)
{
	fake->now_ns += ns;
}

uint64_t fake_requests(const char *node)
{
	return fake_node(node)->model->requests;
}
