/* What a graph lacks: how to ask for it, and where the answer goes. */
#ifndef IBS_DISCOVERY_QUESTIONS_H
#define IBS_DISCOVERY_QUESTIONS_H

#include "model/graph.h"
#include "source/discovery/query.h"

/*
 * The first two are about a node, and are filed under one of its ports. Every
 * node must answer the first three.
 */
enum ibs_topic {
	IBS_ASK_NAME,
	IBS_ASK_ADDRESS, /* of a switch */
	IBS_ASK_LINK,
	IBS_ASK_FDR10,
	IBS_ASK_FAR_END,
};

struct ibs_question {
	uint32_t port;
	uint8_t topic;
	uint8_t failures, failed_earlier;
};

struct ibs_questions {
	struct ibs_graph *graph;
	struct ibs_approach *ways; /* by node */
	uint8_t *raised; /* by port: IBS_BIT() of each topic that has come up */
	struct ibs_question *open; /* the caller takes the answered ones out */
	uint32_t way_capacity, raised_capacity, open_capacity, open_count;
	uint8_t failed_earlier; /* of the questions that come up now */
	bool lossy;		/* the caller has seen a request get lost */
	bool out_of_memory;
};

/*
 * Opens a question for each gap of @graph, which the discovery has asked
 * @failed_earlier times. The graph must have a local port.
 */
void ibs_questions_find(struct ibs_questions *self, struct ibs_graph *graph,
			uint8_t failed_earlier);
void ibs_questions_release(struct ibs_questions *self);

/* Once loss is known, links at QDR are suspect too: they may be FDR10. */
void ibs_questions_doubt_speeds(struct ibs_questions *self);

struct ibs_query ibs_questions_query(const struct ibs_questions *self,
				     struct ibs_question question);

/* Asks the last node on the way of @question that cannot be a slow one. */
struct ibs_query ibs_questions_control(const struct ibs_questions *self,
				       struct ibs_question question);

/* Puts the answer @data into the graph, which may open further questions. */
void ibs_questions_answer(struct ibs_questions *self,
			  struct ibs_question question, uint8_t *data);

#endif
