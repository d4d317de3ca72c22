/* The link has the core call these in place of the real functions. */
#include <time.h>
#include <unistd.h>

#include "fabric.h"
#include "source/discovery/helper.h"
#include "source/files/mkey.h"

#define WRAP(type, name, ...)            \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

static struct ibs_graph *found;
static enum fake_helper outcome;
static int64_t took_ns;

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now)
{
	int64_t ns =
		fake->now_ns + (clock == CLOCK_REALTIME ? FAKE_EPOCH_NS : 0);

	*now = (struct timespec){ ns / IBS_NS_PER_S, ns % IBS_NS_PER_S };
	return 0;
}

WRAP(int, usleep, useconds_t us)
{
	fake->now_ns += us * INT64_C(1000);
	return 0;
}

WRAP(int, ibs_umad_open, const struct ibs_local_port *local,
     struct ibs_transport **transport, struct ibs_error *err)
{
	(void)local;
	return fake_open_port(transport, err);
}

WRAP(int, ibs_local_port_find, const char *wanted, struct ibs_local_port *local,
     struct ibs_error *err)
{
	return fake_find_port(wanted, local, err);
}

WRAP(int, ibs_local_port_refresh, struct ibs_local_port *local)
{
	return fake_find_port(NULL, local, NULL);
}

WRAP(int, ibs_helper_start, struct ibs_helper *helper,
     const struct ibs_options *options, const struct ibs_port_name *port,
     struct ibs_error *err)
{
	uint64_t m_key = 0;

	(void)port;
	if (fake_taps.discovery)
		fake_taps.discovery();
	outcome = fake->helper;
	took_ns = fake->discovery_ns;
	found = outcome || ibs_mkey_load(options->mkey_file, &m_key, err) ?
			NULL :
			fake_discover(m_key);
	helper->active = true;
	helper->started_ns = fake->now_ns;
	helper->deadline_ns =
		fake->now_ns + ibs_ns(options->discovery_timeout_s);
	return 0;
}

WRAP(int, ibs_helper_collect, struct ibs_helper *helper,
     struct ibs_graph **graph, int64_t *ran_ns, struct ibs_error *err)
{
	bool hangs = outcome == FAKE_HELPER_HANGS;

	*ran_ns = hangs ? helper->deadline_ns - helper->started_ns : took_ns;
	if (fake->now_ns < helper->started_ns + *ran_ns)
		return -EAGAIN;
	helper->active = false;
	if (hangs)
		return ibs_fail(err, ETIMEDOUT,
				"the discovery helper took more than %g s and "
				"was stopped; raise discovery-timeout if the "
				"fabric needs longer",
				ibs_seconds(*ran_ns));
	if (outcome == FAKE_HELPER_CRASHES)
		return ibs_fail(err, EIO,
				"the discovery helper died of signal 11");
	if (!found)
		return ibs_fail(
			err, EBADMSG,
			"the discovery helper failed: nothing answered");
	*graph = found;
	found = NULL;
	return 0;
}

WRAP(void, ibs_helper_stop, struct ibs_helper *helper)
{
	for (int ms = 0; ms < 120 && helper->active &&
			 (outcome == FAKE_HELPER_HANGS ||
			  fake->now_ns < helper->started_ns + took_ns);
	     ms++)
		fake->now_ns += IBS_NS_PER_MS;
	ibs_graph_destroy(found);
	found = NULL;
	helper->active = false;
}
