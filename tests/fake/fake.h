/*
 * A fabric, a host and a clock inside the test's own process. The devices are
 * those of ../support/model, which the stock tools check. Time passes only
 * while the core waits, or when the test says so. One fake exists at a time.
 */
#ifndef FAKE_H
#define FAKE_H

#include "../support/model/world.h"
#include "model/backend.h"
#include "source/mad/transport.h"

/* For ibs_open(). */
extern const struct ibs_backend fake_backend;

/* Begins with no node, and makes an empty folder the current one. */
void fake_begin(void);
void fake_end(void);

/* Changes the world by one line; verbs.c, hardware_verbs.c and tables.c list
 * them. A bad line aborts. */
void fake_do(const char *format, ...) IBS_PRINTF(1, 2);

int64_t fake_now_ns(void);
void fake_wait_ns(int64_t ns);

/* What to add to the fake's monotonic time for nanoseconds since 1970. */
#define FAKE_EPOCH_NS (INT64_C(1700000000) * IBS_NS_PER_S)

/* All that a counter has counted, cleared or not; @place is "leaf01:5". */
uint64_t fake_total(const char *place, const char *counter);

/* Requests that have reached a node. The others are in world->stats. */
uint64_t fake_requests(const char *node);
/* Those of class 0x0A among them. */
uint64_t fake_register_requests(const char *node);

/* Descriptors of the local device that are open, and searches for it. */
struct fake_device_use {
	unsigned open, searches;
};

extern struct fake_device_use fake_device_use;

/* For the test to set; fake_begin() clears them. */
struct fake_taps {
	/* Sees each request. Anything but 0 is the error of sending it. */
	int (*request)(const struct ibs_route *route, const uint8_t *mad);
	/* May spoil each reply. Anything but 0 is the error of receiving. */
	int (*reply)(struct ibs_datagram *datagram);
	void (*discovery)(void);
	/* Called at each look at the clock, and may make time pass. */
	void (*clock)(void);
	/* Returns whether it keeps a thread's work for later; else it is done
	 * now. */
	bool (*task)(void *(*run)(void *data), void *data);
};

extern struct fake_taps fake_taps;

#endif
