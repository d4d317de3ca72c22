#include "survey.h"

#include <string.h>

struct ibs_survey survey;
double survey_took_s;

void take_survey(void)
{
	struct ibs_options options;
	struct ibs_error err;
	struct ibs *ibs;

	memset(&survey, 0, sizeof(survey));
	assert_int_equal(ibs_options_init(&options, &err), 0);

	struct ibs_options copy = options;

	/* The survey must overrule it. */
	copy.health = true;
	ibs_survey_begin(&survey, &copy);
	assert_int_equal(ibs_open(&ibs, &copy, NULL, &fake_backend, &err), 0);
	assert_int_equal(ibs_sweep(ibs, &err), 0);

	const struct ibs_report *report = ibs_report(ibs);
	bool cut_short = report->effort.cut_short;

	ibs_survey_end(&survey, report->fabric);
	survey_took_s = ibs_seconds(report->finished_ns - report->started_ns);
	ibs_close(ibs);
	ibs_options_release(&options);
	assert_false(cut_short);
}

const struct ibs_survey_kind *first_kind(enum ibs_node_type type)
{
	uint32_t i = 0;

	while (i < survey.kind_count && survey.kinds[i].type != type)
		i++;
	assert_true(i < survey.kind_count);
	return &survey.kinds[i];
}

const struct ibs_survey_topic *topic(const struct ibs_survey_kind *kind,
				     const char *name)
{
	static const struct ibs_survey_topic none;

	for (int i = 0; i < IBS_SURVEY_TOPICS; i++)
		if (kind->attributes[i].name &&
		    !strcmp(kind->attributes[i].name, name))
			return &kind->attributes[i];
	for (int i = 0; i < IBS_SURVEY_REGISTERS; i++)
		if (kind->registers[i].name &&
		    !strcmp(kind->registers[i].name, name))
			return &kind->registers[i];
	return &none;
}

uint32_t seen(const struct ibs_survey_topic *in, const char *key,
	      const char *value)
{
	for (uint32_t i = 0; i < in->line_count; i++)
		for (uint32_t j = 0; j < in->lines[i].value_count; j++)
			if (!strcmp(in->lines[i].key, key) &&
			    !strcmp(in->lines[i].values[j].text, value))
				return in->lines[i].values[j].count;
	return 0;
}
