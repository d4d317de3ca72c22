#include "transcript.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../../telegraf-execd/line.h"
#include "../fake/fake.h"
#include "../support/model/mad.h"

#define MAX_SERIES 4096
#define LINE_SIZE 16384

struct digest {
	uint32_t count, hash;
};

/* Its fields stand between commas: ",up=1i,state=4i,". */
struct series {
	char *key, *fields;
	bool present, was_present;
};

static struct {
	FILE *to;
	bool verbose;
	unsigned sweeps;
	struct digest mads, lines;
	struct series series[MAX_SERIES];
	unsigned series_count;
} t;

/* FNV-1a. */
static void digest(struct digest *sum, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sum->hash =
			(sum->hash ^ ((const uint8_t *)bytes)[i]) * 16777619;
}

/* The transaction ID is the window's own affair. */
static int note_request(const struct ibs_route *route, const uint8_t *mad)
{
	char text[128];

	snprintf(text, sizeof(text),
		 "%" PRId64 " lid %u qp %u qkey %#x sl %u: class %#x method %u "
		 "attribute %#x modifier %u select %u",
		 fake_now_ns(), route->lid, route->qp, route->qkey, route->sl,
		 mad[MAD_CLASS], mad[MAD_METHOD], mad_attribute(mad),
		 mad[MAD_MODIFIER + 3], mad[MAD_DATA + 1]);
	if (t.verbose)
		fprintf(stderr, "%s\n", text);
	digest(&t.mads, text, strlen(text));
	digest(&t.mads, mad, MAD_TID_HIGH);
	digest(&t.mads, mad + MAD_ATTRIBUTE, MAD_SIZE - MAD_ATTRIBUTE);
	t.mads.count++;
	return 0;
}

static void note_discovery(void)
{
	fputs("  a discovery starts\n", t.to);
}

void transcript_log(void *context, enum ibs_log_level level, const char *line)
{
	(void)context;
	fprintf(t.to, "  %c! %s\n", "EWID"[level], line);
}

/* The first of @stops that is neither escaped nor quoted. */
static size_t span(const char *text, const char *stops)
{
	bool quoted = false;
	size_t at = 0;

	for (; text[at] && (quoted || !strchr(stops, text[at])); at++) {
		quoted ^= text[at] == '"' &&
			  (quoted || (at && text[at - 1] == '='));
		at += text[at] == '\\';
	}
	return at;
}

/* Whether @fields has the first @length bytes of @field, after a comma. */
static bool holds(const char *fields, const char *field, size_t length)
{
	return memmem(fields, strlen(fields), field - 1, length + 1) != NULL;
}

static const char *separator(bool *begun, const char *label)
{
	if (!*begun)
		fprintf(t.to, "  %s", label);
	*begun = true;
	return " ";
}

static void write_changes(const char *label, const char *before,
			  const char *now, bool always)
{
	bool begun = false;

	if (always)
		separator(&begun, label);
	for (const char *at = now + 1; *at; at += span(at, ",") + 1)
		if (!holds(before, at, span(at, ",") + 1))
			fprintf(t.to, "%s%.*s", separator(&begun, label),
				(int)span(at, ","), at);
	for (const char *at = before + 1; *at; at += span(at, ",") + 1)
		if (!holds(now, at, strcspn(at, "=") + 1))
			fprintf(t.to, "%s-%.*s", separator(&begun, label),
				(int)strcspn(at, "="), at);
	if (begun)
		fputc('\n', t.to);
}

/* These change in every sweep, and only the digest covers them. */
static bool is_noise(const char *field)
{
	static const char *const names[] = {
		"topology_age_seconds=",
		"sweep_seconds=",
		"activity=",
		"mads=",
		"response_us=",
		"xmit_bytes=",
		"rcv_bytes=",
		"xmit_packets=",
		"rcv_packets=",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(names); i++)
		if (!strncmp(field, names[i], strlen(names[i])))
			return true;
	return false;
}

/* Reals are cut to three digits, for the same reason. */
static char *fields_of(const char *text)
{
	char *fields = NULL;
	size_t size, length;
	FILE *stream = open_memstream(&fields, &size);

	fputc(',', stream);
	for (bool more = true; more; text += length + 1) {
		int name = (int)strcspn(text, "=") + 1;

		length = span(text, ", ");
		more = text[length] == ',';
		if (is_noise(text))
			continue;
		if (strchr("iu\"", text[length - 1]))
			fprintf(stream, "%.*s,", (int)length, text);
		else
			fprintf(stream, "%.*s%.3g,", name, text,
				strtod(text + name, NULL));
	}
	fclose(stream);
	return fields;
}

/* Tags that follow from the others are left out, once they have been shown. */
static const char *label_of(const struct ibs_record *record, char *to,
			    size_t size)
{
	static const enum ibs_tag shown[] = { IBS_TAG_KIND, IBS_TAG_SEVERITY,
					      IBS_TAG_NODE, IBS_TAG_DEVICE,
					      IBS_TAG_PORT, IBS_TAG_TIER };
	size_t used = (size_t)snprintf(to, size, "%s", record->def->name);

	for (size_t i = 0; i < IBS_ARRAY_SIZE(shown); i++)
		if (record->tags[shown[i]])
			used += (size_t)snprintf(to + used, size - used, " %s",
						 record->tags[shown[i]]);
	snprintf(to + used, size - used, ":");
	return to;
}

static void note_series(const struct ibs_record *record, const char *key,
			char *fields)
{
	struct series *series = t.series, *end = t.series + t.series_count;
	size_t name_length = strlen(record->def->name);
	const char *before = ",";
	char label[256];

	for (; series < end && strcmp(series->key, key) != 0; series++)
		if (!strncmp(series->key, key, name_length + 1) &&
		    !record->tags[IBS_TAG_KIND])
			before = series->fields;
	if (series == t.series + MAX_SERIES)
		die("a story has too many series");
	if (series == end) {
		*series = (struct series){ .key = strdup(key) };
		t.series_count++;
		write_changes(key, before, fields, true);
	} else {
		write_changes(label_of(record, label, sizeof(label)),
			      series->fields, fields, !series->was_present);
	}
	free(series->fields);
	series->fields = fields;
	series->present = true;
}

static int note_record(void *context, const struct ibs_record *record)
{
	char line[LINE_SIZE];
	size_t length = ibs_line_format(line, sizeof(line) - 1, record);

	(void)context;
	line[length] = '\0';
	if (t.verbose)
		fputs(line, stderr);
	digest(&t.lines, line, length);
	t.lines.count++;

	char *fields = line + span(line, " ");

	*fields++ = '\0';
	if (record->tags[IBS_TAG_ACTION])
		fprintf(t.to, "  %s %.*s%s\n", line, (int)span(fields, " "),
			fields,
			record->notify_only ? " ONLY NOTIFY" :
			record->notify	    ? " NOTIFY" :
					      "");
	else
		note_series(record, line, fields_of(fields));
	return 0;
}

void transcript_sweep(struct ibs *ibs)
{
	struct ibs_error err;

	fprintf(t.to, "sweep %u\n", ++t.sweeps);
	t.mads = t.lines = (struct digest){ .hash = 2166136261 };

	int rc = ibs_sweep(ibs, &err);

	if (rc)
		fprintf(t.to, "  fails with %d: %s\n", rc, err.text);
	if (rc != -ECANCELED)
		ibs_walk(ibs, note_record, NULL);
	for (struct series *s = t.series; s < t.series + t.series_count; s++) {
		if (s->was_present && !s->present)
			fprintf(t.to, "  %s ends\n", s->key);
		s->was_present = s->present;
		s->present = false;
	}
	fprintf(t.to, "  %u MADs %08x, %u lines %08x\n", t.mads.count,
		t.mads.hash, t.lines.count, t.lines.hash);
}

void transcript_begin(FILE *to)
{
	t.to = to;
	t.verbose = getenv("IBSWEEP_VERBOSE");
	t.sweeps = t.series_count = 0;
	fake_taps.request = note_request;
	fake_taps.discovery = note_discovery;
}

void transcript_end(void)
{
	for (unsigned i = 0; i < t.series_count; i++) {
		free(t.series[i].key);
		free(t.series[i].fields);
	}
}
