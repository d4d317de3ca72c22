#include "source/discovery/mend.h"

#include "source/discovery/graph_order.h"
#include "source/discovery/questions.h"

/* Enough for a loss of 60%. What is unanswered after that stays in doubt. */
#define MAX_ATTEMPTS 40

/* The loss is measured until either count is reached. */
#define CONTROL_ATTEMPTS 64
#define CONTROL_LOSSES 16
/* A node that fails so many in a row is too slow to measure by. */
#define CONTROL_FAILURES 12

struct mender {
	struct ibs_questions questions;
	const struct ibs_querier *querier;
	uint32_t attempts, lost; /* at what was answered in the end */
	bool out_of_time;
};

static bool ask(struct mender *self, struct ibs_query *queries, unsigned count)
{
	self->out_of_time =
		self->out_of_time ||
		!self->querier->ask(self->querier->self, queries, count);
	return !self->out_of_time;
}

static void note_answered(struct mender *self, unsigned failures)
{
	self->attempts += failures + 1;
	self->lost += failures;
	self->questions.lossy = self->lost;
}

static void measure_loss(struct mender *self)
{
	const struct ibs_questions *questions = &self->questions;
	unsigned window = self->querier->window, given_up = 0;
	struct ibs_query queries[IBS_MAX_QUERIES];
	uint8_t failures[IBS_MAX_QUERIES] = { 0 };
	uint32_t next = 0, count = questions->open_count;
	uint32_t stride = count / CONTROL_ATTEMPTS + 1;

	while (self->attempts < CONTROL_ATTEMPTS &&
	       self->lost < CONTROL_LOSSES && given_up < window) {
		for (unsigned i = 0; i < window; i++)
			if (!failures[i])
				queries[i] = ibs_questions_control(
					questions,
					questions->open[next++ * stride %
							count]);
		if (!ask(self, queries, window))
			return;
		for (unsigned i = 0; i < window; i++) {
			if (queries[i].answered)
				note_answered(self, failures[i]);
			else if (++failures[i] < CONTROL_FAILURES)
				continue;
			given_up += !queries[i].answered;
			failures[i] = 0;
		}
	}
}

/* Three more of each give a share that the true one is unlikely to exceed. */
static bool loss_explains(const struct mender *self,
			  struct ibs_question question)
{
	return question.failures + question.failed_earlier <
	       (int)ibs_attempts_beyond_loss((self->lost + 3.0) /
					     (self->attempts + 3.0));
}

static bool is_worth_asking(const struct mender *self,
			    struct ibs_question question)
{
	return !question.failures || (question.failures < MAX_ATTEMPTS &&
				      loss_explains(self, question));
}

/* Gives each open question one attempt. Returns whether any was made. */
static bool ask_round(struct mender *self)
{
	struct ibs_questions *questions = &self->questions;
	uint32_t kept = 0, next = 0;
	bool asked = false;

	while (next < questions->open_count) {
		struct ibs_question batch[IBS_MAX_QUERIES];
		struct ibs_query queries[IBS_MAX_QUERIES];
		unsigned count = 0;

		while (next < questions->open_count &&
		       count < self->querier->window) {
			batch[count] = questions->open[next++];
			if (is_worth_asking(self, batch[count])) {
				queries[count] = ibs_questions_query(
					questions, batch[count]);
				count++;
			} else {
				questions->open[kept++] = batch[count];
			}
		}

		bool sent = count && ask(self, queries, count);

		for (unsigned i = 0; i < count && !questions->out_of_memory;
		     i++) {
			if (!queries[i].answered) {
				batch[i].failures += sent;
				questions->open[kept++] = batch[i];
				continue;
			}
			note_answered(self, batch[i].failures);
			if (!queries[i].refused)
				ibs_questions_answer(questions, batch[i],
						     queries[i].data);
		}
		asked |= sent;
	}
	questions->open_count = kept;
	return asked && !questions->out_of_memory;
}

static struct ibs_lacks sum_up(const struct mender *self)
{
	const struct ibs_questions *questions = &self->questions;
	struct ibs_lacks lacks = { self->attempts, self->lost };
	bool lossless = self->attempts && !self->lost;

	for (uint32_t i = 0; i < questions->open_count; i++) {
		struct ibs_question question = questions->open[i];

		if (!lossless && loss_explains(self, question))
			lacks.in_doubt++;
		else if (question.topic < IBS_ASK_FDR10 && !lacks.withheld++)
			lacks.withholder = ibs_graph_node_of(questions->graph,
							     question.port)
						   ->guid;
	}
	return lacks;
}

static void mend(struct mender *self, enum ibs_mending when)
{
	measure_loss(self);
	if (!self->lost && when == IBS_MEND_UNDER_LOSS)
		return;
	ibs_questions_doubt_speeds(&self->questions);
	while (ask_round(self))
		;
}

int ibs_graph_mend(struct ibs_graph **graph, const struct ibs_querier *querier,
		   enum ibs_mending when)
{
	struct mender self = { .querier = querier };

	if ((*graph)->local_port == IBS_NONE)
		return 0;
	ibs_questions_find(&self.questions, *graph, (uint8_t)querier->earlier);
	if (self.questions.open_count && !self.questions.out_of_memory)
		mend(&self, when);
	(*graph)->lacks = sum_up(&self);
	ibs_questions_release(&self.questions);
	if (self.questions.out_of_memory)
		return -ENOMEM;
	return self.attempts ? ibs_graph_order(graph) : 0;
}
