#include "model/host.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME(id, bits, file, ...) [id] = (file),

const char *const ibs_counter_files[IBS_COUNTER_COUNT] = { IBS_COUNTERS(
	FILE_NAME) };

void ibs_hca_destroy(struct ibs_hca *hca)
{
	ibs_end_release(&hca->end);
	free(hca->counters.files);
	free(hca->counters_ext.files);
	free(hca->hw_counters.files);
	free(hca->device_counters.files);
	free(hca);
}

void ibs_host_release(struct ibs_host *host)
{
	for (uint32_t i = 0; i < host->port_count + host->displaced_count; i++)
		ibs_hca_destroy(host->ports[i]);
	free(host->ports);
	ibs_latency_release(&host->latency);
	*host = (struct ibs_host){ 0 };
}

uint32_t ibs_folder_place(const struct ibs_counter_folder *folder,
			  const char *file)
{
	uint32_t low = 0, high = folder->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (strcmp(folder->files[middle].file, file) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct ibs_counter_file *ibs_folder_find(
	const struct ibs_counter_folder *folder, const char *file)
{
	uint32_t at = ibs_folder_place(folder, file);

	if (at == folder->count || !folder->files[at].listed ||
	    strcmp(folder->files[at].file, file) != 0)
		return NULL;
	return &folder->files[at];
}

/* The colon before the port, which is not one of "[[:digit:]]", or NULL. */
static const char *find_colon(const char *pattern)
{
	const char *colon = NULL;
	int depth = 0;

	for (const char *at = pattern; *at; at++) {
		depth += (*at == '[') - (*at == ']' && depth);
		if (*at == ':' && !depth)
			colon = at;
	}
	return colon;
}

/*
 * The pattern for the ports of @device, or NULL if @pattern is for another.
 * The halves are matched apart, or "mlx5_*1" would take every first port.
 */
static const char *ports_pattern(const char *pattern, const char *device)
{
	const char *colon = find_colon(pattern);
	char head[1024];

	if (!colon)
		return fnmatch(pattern, device, 0) ? NULL : "*";
	snprintf(head, sizeof(head), "%.*s", (int)(colon - pattern), pattern);
	return fnmatch(head, device, 0) ? NULL : colon + 1;
}

bool ibs_port_matches(const struct ibs_strings *patterns, const char *device,
		      unsigned port)
{
	char number[16];

	snprintf(number, sizeof(number), "%u", port);
	for (uint32_t i = 0; i < patterns->count; i++) {
		const char *ports = ports_pattern(patterns->items[i], device);

		if (ports && !fnmatch(ports, number, 0))
			return true;
	}
	return false;
}

const char *ibs_host_lacks(const struct ibs_host *host,
			   const struct ibs_options *options)
{
	for (uint32_t i = 0; i < options->expect_up.count; i++) {
		const struct ibs_strings one = {
			.items = &options->expect_up.items[i],
			.count = 1,
		};
		bool found = false;

		for (uint32_t p = 0; p < host->port_count && !found; p++)
			found = ibs_port_matches(&one, host->ports[p]->device,
						 host->ports[p]->port);
		if (!found)
			return one.items[0];
	}
	return NULL;
}

bool ibs_port_selected(const struct ibs_options *options, const char *device,
		       unsigned port)
{
	return (!options->include.count ||
		ibs_port_matches(&options->include, device, port)) &&
	       !ibs_port_matches(&options->exclude, device, port);
}

bool ibs_device_selected(const struct ibs_options *options, const char *device)
{
	for (uint32_t i = 0; i < options->exclude.count; i++) {
		const char *ports =
			ports_pattern(options->exclude.items[i], device);

		if (ports && !strcmp(ports, "*"))
			return false;
	}
	for (uint32_t i = 0; i < options->include.count; i++)
		if (ports_pattern(options->include.items[i], device))
			return true;
	return !options->include.count;
}
