#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "output/catalogue.h"
#include "output/prometheus/metric.h"
#include "reference.h"

#define TEXT_SIZE 512

static const struct {
	const char *word, *mapping;
} types[] = {
	[IBS_TOTAL] = { "total", "\"long\"" },
	[IBS_INTEGER] = { "integer", "\"long\"" },
	[IBS_REAL] = { "float", "\"double\"" },
	[IBS_TEXT] = { "text", "\"keyword\"" },
	[IBS_UNSIGNED] = { "unsigned", "\"unsigned_long\"" },
};

/* The field at @position, counting through all groups, or NULL. */
static const struct ibs_field *field_at(const struct ibs_record_def *def,
					size_t position)
{
	for (int i = 0; i < IBS_MAX_GROUPS; i++) {
		if (position < def->groups[i].count)
			return &def->groups[i].fields[position];
		position -= def->groups[i].count;
	}
	return NULL;
}

void ibs_reference_tags_markdown(void)
{
	puts("\n| Tag | Meaning |\n|---|---|");
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		printf("| `%s` | %s |\n", ibs_tag_defs[tag].name,
		       ibs_tag_defs[tag].help);
	putchar('\n');
}

/* How many fields in a row, from @position on, @other has too. */
static size_t count_shared(const struct ibs_record_def *def, size_t position,
			   const struct ibs_record_def *other)
{
	const struct ibs_field *field = field_at(def, position);
	size_t start = 0, count = 0;

	while (field_at(other, start) && field_at(other, start) != field)
		start++;
	while ((field = field_at(def, position + count)) &&
	       field == field_at(other, start + count))
		count++;
	return count;
}

/* One row for fields that an earlier record lists. Returns their number. */
static size_t write_shared(const struct ibs_record_def *def, size_t position)
{
	for (size_t i = 0; ibs_record_defs[i] != def; i++) {
		const char *other = ibs_record_defs[i]->name;
		size_t count = count_shared(def, position, ibs_record_defs[i]);

		if (count < 2)
			continue;
		printf("| `%s` to `%s` | | | The same %zu fields as in "
		       "[%s](#%s). |\n",
		       field_at(def, position)->name,
		       field_at(def, position + count - 1)->name, count, other,
		       other);
		return count;
	}
	return 0;
}

/* @text with @number in place of its last 0; "" if it has none. */
static const char *renumber(char to[TEXT_SIZE], const char *text,
			    const char *number)
{
	const char *zero = strrchr(text, '0');

	if (!zero)
		return "";
	snprintf(to, TEXT_SIZE, "%.*s%s%s", (int)(zero - text), text, number,
		 zero + 1);
	return to;
}

/* Whether @field is @first, with @index in place of 0 in its name and help. */
static bool continues(const struct ibs_field *first,
		      const struct ibs_field *field, size_t index)
{
	char number[24], text[TEXT_SIZE];

	snprintf(number, sizeof(number), "%zu", index);
	return field && field->type == first->type &&
	       field->detail == first->detail &&
	       !strcmp(field->unit, first->unit) &&
	       !strcmp(field->name, renumber(text, first->name, number)) &&
	       !strcmp(field->help, renumber(text, first->help, number));
}

/* One row for a field, or for a numbered series. Returns how many it covers. */
static size_t write_field(const struct ibs_record_def *def, size_t position)
{
	const struct ibs_field *field = field_at(def, position);
	const char *type = types[field->type].word;
	char name[TEXT_SIZE], help[TEXT_SIZE];
	size_t count = 1;

	while (continues(field, field_at(def, position + count), count))
		count++;
	if (count == 1)
		printf("| `%s` | %s | %s | %s", field->name, type, field->unit,
		       field->help);
	else
		printf("| `%s` | %s | %s | %s N is 0 to %zu.",
		       renumber(name, field->name, "N"), type, field->unit,
		       renumber(help, field->help, "N"), count - 1);
	puts(field->detail == IBS_DETAIL_FULL ? " *Full detail.* |" : " |");
	return count;
}

static void write_record(const struct ibs_record_def *def)
{
	printf("\n## %s\n\n%s\n\nTags:", def->name, def->help);
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (def->tags & IBS_BIT(tag))
			printf(" `%s`", ibs_tag_defs[tag].name);
	putchar('\n');
	if (field_at(def, 0))
		puts("\n| Field | Type | Unit | Meaning |\n|---|---|---|---|");
	for (size_t i = 0; field_at(def, i);) {
		size_t shared = write_shared(def, i);

		i += shared ? shared : write_field(def, i);
	}
}

void ibs_reference_records_markdown(void)
{
	for (size_t i = 0; ibs_record_defs[i]; i++)
		write_record(ibs_record_defs[i]);
	putchar('\n');
}

/* Each field's metric and type, or its label. */
void ibs_reference_prometheus_names(void)
{
	for (const struct ibs_record_def *const *def = ibs_record_defs; *def;
	     def++) {
		const struct ibs_field *field;
		struct ibs_metric metric;

		for (size_t i = 0;
		     !(*def)->of_rises && (field = field_at(*def, i)); i++) {
			bool text = field->type == IBS_TEXT;

			ibs_metric_describe(&metric, *def,
					    text ? &ibs_info_field : field);
			printf("%s %s\n", metric.name, metric.type);
			if (text)
				printf("%s label %s\n", metric.name,
				       field->name);
		}
	}
}

static void write_mapping(const struct ibs_record_def *def)
{
	const struct ibs_field *field;

	printf(",\n        \"%s\": {\n          \"properties\": {", def->name);
	for (size_t i = 0; (field = field_at(def, i)); i++)
		printf("%s\n            \"%s\": { \"type\": %s }", i ? "," : "",
		       field->name, types[field->type].mapping);
	fputs("\n          }\n        }", stdout);
}

/*
 * For Telegraf's documents. Fields that are named after files map by
 * themselves, as longs; tags that Telegraf adds are keywords like ours.
 */
void ibs_reference_index_template(void)
{
	fputs("{\n"
	      "  \"index_patterns\": [\"ibsweep-*\"],\n"
	      "  \"priority\": 200,\n"
	      "  \"template\": {\n"
	      "    \"settings\": { \"index.mapping.total_fields.limit\": 5000 "
	      "},\n"
	      "    \"mappings\": {\n"
	      "      \"date_detection\": false,\n"
	      "      \"dynamic_templates\": [\n"
	      "        { \"strings\": { \"match_mapping_type\": \"string\", "
	      "\"mapping\": { \"type\": \"keyword\" } } }\n"
	      "      ],\n"
	      "      \"properties\": {\n"
	      "        \"@timestamp\": { \"type\": \"date\" },\n"
	      "        \"measurement_name\": { \"type\": \"keyword\" },\n"
	      "        \"tag\": {\n"
	      "          \"properties\": {\n"
	      "            \"host\": { \"type\": \"keyword\" }",
	      stdout);
	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		printf(",\n            \"%s\": { \"type\": \"keyword\" }",
		       ibs_tag_defs[tag].name);
	fputs("\n          }\n        }", stdout);
	for (size_t i = 0; ibs_record_defs[i]; i++)
		if (field_at(ibs_record_defs[i], 0))
			write_mapping(ibs_record_defs[i]);
	puts("\n      }\n    }\n  }\n}");
}
