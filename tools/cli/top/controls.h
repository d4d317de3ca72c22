/* What the options and the keys of top have chosen. */
#ifndef IBS_TOP_CONTROLS_H
#define IBS_TOP_CONTROLS_H

#include "snapshot.h"

#define IBS_FILTER_SIZE 1024

struct ibs_controls {
	enum ibs_order order;
	char filter[IBS_FILTER_SIZE]; /* as typed: clean it to show it */
	char earlier_filter[IBS_FILTER_SIZE]; /* for Esc while typing */
	bool typing, paused, messages;
	uint32_t limit; /* rows in a table */
	/* In lines. Drawing sets the page, and brings the top into range. */
	uint32_t top, page;
};

/* Obeys a @key of format/screen.h. Returns false if it means to quit. */
bool ibs_controls_press(struct ibs_controls *self, int key);

#endif
