#include "source/discovery/helper.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/discovery/graph_stream.h"
#include "source/discovery/keyed_walk.h"
#include "source/helper_path.h"

/* Of discovery-timeout. After that it settles for the nodes that are quick. */
#define PATIENT_SHARE 0.4

int ibs_helper_locate(char *path, struct ibs_error *err)
{
	if (ibs_helper_path(path, "ibsweep-discover", "IBSWEEP_DISCOVER"))
		return 0;
	return ibs_fail(err, ENOENT,
			"the discovery helper " IBS_LIBEXECDIR
			"/ibsweep-discover is missing: install ibsweep again, "
			"or give its path in IBSWEEP_DISCOVER");
}

int ibs_helper_start(struct ibs_child *helper,
		     const struct ibs_local_port *local,
		     const struct ibs_keys *mkeys, struct ibs_error *err)
{
	const struct ibs_port_name *port = &local->smi;
	const struct ibs_options *options = helper->context->options;
	char path[PATH_MAX], numbers[4][16], patience[32];
	const char *const argv[] = { path,
				     port->device,
				     numbers[0],
				     numbers[1],
				     numbers[2],
				     numbers[3],
				     options->mad_timeout_given ? NULL :
								  patience,
				     NULL };

	if (ibs_helper_locate(path, err))
		return -ENOENT;
	snprintf(numbers[0], sizeof(numbers[0]), "%d", port->port);
	snprintf(numbers[1], sizeof(numbers[1]), "%ld",
		 lround(options->mad_timeout_s * 1000));
	snprintf(numbers[2], sizeof(numbers[2]), "%d",
		 options->mad_retries + 1);
	snprintf(numbers[3], sizeof(numbers[3]), "%d", options->smp_window);
	snprintf(patience, sizeof(patience), IBS_HELPER_PATIENCE "%ld",
		 lround(options->discovery_timeout_s * PATIENT_SHARE));

	char *input =
		ibs_key_stream_text(mkeys, local->guid, options->mkey_file);
	int rc = input ? ibs_child_start(helper, argv, input,
					 options->discovery_timeout_s, err) :
			 ibs_fail_memory(err);

	free(input);
	return rc;
}

int ibs_helper_collect(struct ibs_child *helper, bool first,
		       struct ibs_graph **graph, int64_t *took_ns,
		       struct ibs_error *err)
{
	struct ibs_child_result result;
	struct ibs_error why;
	int rc = ibs_child_collect(helper, &result, &why);

	if (rc == -EAGAIN)
		return rc;
	*took_ns = result.took_ns;
	if (rc)
		return ibs_fail(err, -rc, "%s%s", why.text,
				rc == -ETIMEDOUT ?
					"; raise discovery-timeout if the "
					"fabric needs longer" :
					"");
	rc = ibs_graph_read(result.output, graph, &why);
	fclose(result.output);
	if (!rc) {
		/* Any other complaint is only that of a library. */
		const char *warning =
			strstr(result.complaint, IBS_UNKNOWN_KEYS);

		ibs_error_set(err, "%s", warning ? warning : "");
		return 0;
	}
	if (first && strstr(result.complaint, IBS_HELPER_NO_ANSWER))
		return ibs_fail(err, -rc,
				"the %s failed: %s; if the subnet has an "
				"M_Key, set mkey-file to it",
				helper->name, result.complaint);
	return ibs_fail(err, -rc, "the %s failed: %s", helper->name,
			*result.complaint && rc == -EBADMSG ? result.complaint :
							      why.text);
}
