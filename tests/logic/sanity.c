/* What must hold of each port in each sweep, whatever the test is about. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness_parts.h"

struct port_name {
	uint64_t guid, number;
};

/* What is known of a field of one port. */
struct seen {
	const struct ibs_field *field;
	bool is_share, is_rate;
	int64_t total;
};

struct seen_port {
	struct port_name name;
	unsigned count;
	struct seen fields[IBS_MAX_VALUES];
};

static void *seen_ports;

static int compare_names(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct port_name));
}

static struct seen_port *seen_port(struct port_name name)
{
	struct seen_port **known = tfind(&name, &seen_ports, compare_names);

	if (known)
		return *known;

	struct seen_port *fresh = calloc(1, sizeof(*fresh));

	fresh->name = name;
	return *(struct seen_port **)tsearch(fresh, &seen_ports, compare_names);
}

/* Fields come in the same order each time, so the search goes on at @next. */
static struct seen *seen_field(struct seen_port *port,
			       const struct ibs_field *field, unsigned *next)
{
	for (unsigned tried = 0; tried < port->count; tried++, ++*next) {
		if (*next >= port->count)
			*next = 0;
		if (port->fields[*next].field == field)
			return &port->fields[(*next)++];
	}
	if (port->count == IBS_MAX_VALUES)
		die("a port has too many fields");
	port->fields[port->count] = (struct seen){
		.field = field,
		.is_share = strstr(field->name, "_ratio") ||
			    strstr(field->name, "_utilization") ||
			    strstr(field->name, "_ber"),
		.is_rate = strstr(field->name, "_bps"),
	};
	return &port->fields[port->count++];
}

static bool is_sane(const struct ibs_value *value, struct seen *seen,
		    double most_bps)
{
	if (value->field->type == IBS_TOTAL) {
		int64_t before = seen->total;

		seen->total = value->integer;
		/* A total may wrap at 2^63. */
		return value->integer >= before ||
		       before - value->integer > INT64_MAX / 2;
	}
	if (seen->is_share)
		return value->real >= 0 && value->real <= 1;
	return !seen->is_rate || (value->real >= 0 && value->real <= most_bps);
}

/* It is filed as a port that no node has. */
static void check_fabric(const struct ibs_record *record, char *complaint,
			 size_t size)
{
	struct seen_port *fabric = seen_port((struct port_name){ 0 });

	for (unsigned i = 0, next = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];

		if (value->field->type == IBS_TOTAL &&
		    !is_sane(value, seen_field(fabric, value->field, &next), 0))
			snprintf(complaint, size, "the fabric's %s fell",
				 value->field->name);
	}
}

void check_sanity(const struct ibs_record *record, char *complaint, size_t size)
{
	if (!strcmp(record->def->name, "ib_fabric"))
		check_fabric(record, complaint, size);
	if (strcmp(record->def->name, "ib_port") != 0 &&
	    strcmp(record->def->name, "ib_phy") != 0)
		return;

	const struct ibs_value *rate = ibs_record_find(record, "rate_bps");
	double most_bps = rate ? (double)rate->integer : 1e13;
	struct seen_port *port = seen_port((struct port_name){
		strtoull(record->tags[IBS_TAG_NODE_GUID], NULL, 16),
		strtoull(record->tags[IBS_TAG_PORT], NULL, 10),
	});

	for (unsigned i = 0, next = 0; i < record->count; i++) {
		const struct ibs_value *value = &record->values[i];
		const struct ibs_field *field = value->field;

		if ((field->type == IBS_TOTAL || field->type == IBS_REAL) &&
		    !is_sane(value, seen_field(port, field, &next), most_bps))
			snprintf(complaint, size,
				 "%s of %s:%s fell or is impossible",
				 field->name, record->tags[IBS_TAG_NODE],
				 record->tags[IBS_TAG_PORT]);
	}
}

void forget_totals(void)
{
	tdestroy(seen_ports, free);
	seen_ports = NULL;
}
