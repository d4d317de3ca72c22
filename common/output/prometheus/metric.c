#include "output/prometheus/metric.h"

#include <stdio.h>
#include <string.h>

const struct ibs_field ibs_info_field =
	IBS_FIELD("info", IBS_INTEGER, "",
		  "Always 1. The record's text fields are its further labels.");

const struct ibs_field ibs_timestamp_field =
	IBS_FIELD("timestamp_seconds", IBS_REAL, "Unix seconds",
		  "When it last happened, by the collector's clock.");

/* Those that are no base unit, or whose abbreviation promtool refuses. */
static const struct {
	const char *suffix, *base;
	double per_unit;
} units[] = {
	{ "_us", "_seconds", 1e6 },
	{ "_ms", "_seconds", 1e3 },
	{ "_ma", "_amperes", 1e3 },
	{ "_m", "_meters", 1 },
};

static bool ends_in(const char *name, const char *suffix)
{
	size_t length = strlen(name), tail = strlen(suffix);

	return length >= tail && !strcmp(name + length - tail, suffix);
}

/* A file's name may hold anything, and promtool refuses camel case. */
static char *put_word(char *to, const struct ibs_field *field)
{
	bool stock = field->type == IBS_UNSIGNED;

	for (unsigned i = 0; i < field->name_length; i++) {
		char c = field->name[i];

		if (c >= 'A' && c <= 'Z')
			c = (char)(stock ? c : c - 'A' + 'a');
		else if ((c < 'a' || c > 'z') && (c < '0' || c > '9'))
			c = '_';
		*to++ = c;
	}
	*to = '\0';
	return to;
}

/* Returns the unit that the name now has. */
static const char *use_base_unit(struct ibs_metric *metric, const char *unit)
{
	for (size_t i = 0; i < IBS_ARRAY_SIZE(units); i++) {
		if (!ends_in(metric->name, units[i].suffix))
			continue;
		stpcpy(strrchr(metric->name, '_'), units[i].base);
		metric->per_unit = units[i].per_unit;
		metric->held_as = IBS_REAL;
		return units[i].base + 1;
	}
	return unit;
}

/* The manual's sentence without its markup. */
static void word_help(struct ibs_metric *metric, const char *help,
		      const char *unit)
{
	char *to = metric->help, *end = to + sizeof(metric->help) - 1;

	for (; *help && to < end; help++) {
		if (!strncmp(help, "](", 2) && strchr(help, ')'))
			help = strchr(help, ')');
		else if (!strchr("`[\\\n", *help))
			*to++ = *help;
	}
	*to = '\0';
	if (*unit)
		snprintf(to, (size_t)(end + 1 - to), " Unit: %s.", unit);
}

/* Prometheus keeps "_count" for histograms, unless there is no type. */
static const char *type_of(const struct ibs_field *field, const char *name)
{
	if (field->type == IBS_TOTAL)
		return "counter";
	if (field->type == IBS_UNSIGNED || ends_in(name, "_count"))
		return "untyped";
	return "gauge";
}

void ibs_metric_describe(struct ibs_metric *metric,
			 const struct ibs_record_def *def,
			 const struct ibs_field *field)
{
	*metric = (struct ibs_metric){ .held_as = field->type,
				       .per_unit = 1,
				       .rare = field->rare };
	put_word(stpcpy(stpcpy(metric->name, def->name), "_"), field);
	if (ibs_has_driver_fields(def))
		word_help(metric,
			  "The driver's file of this name, in its own unit.",
			  "");
	else
		word_help(metric, field->help,
			  use_base_unit(metric, field->unit));
	if (field->type == IBS_TOTAL)
		stpcpy(strchr(metric->name, '\0'), "_total");
	metric->name_length = strlen(metric->name);
	metric->type = type_of(field, metric->name);
}
