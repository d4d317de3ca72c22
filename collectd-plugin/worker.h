/*
 * A thread that does one job each time it is asked. Sweeping and pacing take
 * most of an interval, and collectd cannot stop while a read callback runs.
 */
#ifndef IBS_WORKER_H
#define IBS_WORKER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct ibs_worker {
	void (*job)(void *context);
	void *context;

	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool started, asked, busy, stopping;
};

void ibs_worker_init(struct ibs_worker *worker, void (*job)(void *context),
		     void *context);

/*
 * Asks for the job, and waits for it until @until_ns. Pending requests are
 * merged. The first call starts the thread, or fails with a negative errno.
 */
int ibs_worker_ask(struct ibs_worker *worker, int64_t until_ns);

/* For the job: waits until @until_ns. Returns whether it must stop. */
bool ibs_worker_rest(struct ibs_worker *worker, int64_t until_ns);

/* Tells the job to stop, and waits until it has. */
void ibs_worker_release(struct ibs_worker *worker);

#endif
