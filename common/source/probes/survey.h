/* The questions of doctor --survey. survey.c asks them. */
#ifndef IBS_PROBES_SURVEY_H
#define IBS_PROBES_SURVEY_H

#include "model/survey.h"
#include "source/probes/turns.h"

struct ibs_answer {
	struct ibs_survey_topic *topic;
	struct ibs_survey_node *node;
	struct ibs_survey_port *port;
	uint8_t *data;
};

enum {
	IBS_ASK_EACH_PORT = 1, /* not once for each switch */
	IBS_ASK_WIDELY = 2,    /* in the whole sample, not only its full part */
	IBS_ASK_ONE_DEVICE = 4, /* of each kind */
};

struct ibs_question {
	const char *name; /* rows with the same name share their lines */
	/* SMPs take a directed route where they must. */
	enum ibs_mad_class mad_class;
	uint16_t attribute;
	unsigned flags;
	/* Notes fields, but none that identifies a device. May be NULL. */
	void (*read)(const struct ibs_answer *answer);
	bool (*applies)(const struct ibs_visit *visit); /* NULL: always */
};

/* In the order in which they are asked, and then one with no name. */
extern const struct ibs_question ibs_questions[IBS_SURVEY_TOPICS + 1];

#endif
