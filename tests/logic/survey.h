/* Takes the survey of doctor --survey, and looks things up in it. */
#ifndef LOGIC_SURVEY_H
#define LOGIC_SURVEY_H

#include "harness.h"
#include "inspect.h"

/* The last one that was taken. */
extern struct ibs_survey survey;
extern double survey_took_s;

void take_survey(void);

const struct ibs_survey_kind *first_kind(enum ibs_node_type type);

#define HCAS first_kind(IBS_HCA)
#define SWITCHES first_kind(IBS_SWITCH)

/* An attribute or a register; all zero if it was never asked. */
const struct ibs_survey_topic *topic(const struct ibs_survey_kind *kind,
				     const char *name);

/* How often the field @key had that @value. */
uint32_t seen(const struct ibs_survey_topic *in, const char *key,
	      const char *value);

#endif
