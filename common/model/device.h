/* What a switch or an HCA says of itself and its sensors. */
#ifndef IBS_MODEL_DEVICE_H
#define IBS_MODEL_DEVICE_H

#include <stdbool.h>

#include "base/util.h"

#define IBS_MAX_FANS 16
#define IBS_MAX_SUPPLIES 2

#define IBS_STEPS_PER_DEGREE 8.0

/* What its firmware can do. */
struct ibs_firmware_features {
	bool registers;	       /* it answers AccessRegister */
	bool recent_chip;      /* of 16 nm or less */
	bool effective_errors; /* it has a counter for them alone */
	bool microwatts;       /* it can give light so, and not in whole dBm */
};

/* What is unknown is 0 or empty. */
struct ibs_device {
	int64_t uptime_ns; /* when that was read */
	uint32_t uptime_s, firmware[3];
	/* Of the ASIC, in steps: now, where it is too hot, where that ends. */
	int16_t temperature, hot_from, hot_until;
	struct ibs_firmware_features features;
	char board[17], serial[25], part[21];
};

/* Sets have a bit for each tachometer or supply. */
struct ibs_enclosure {
	uint16_t fans, fans_read; /* that exist, and that gave their rpm */
	uint16_t fans_slow;	  /* by the switch's own limit */
	bool alarms_read;
	uint8_t supplies, supplies_good;
	uint16_t rpm[IBS_MAX_FANS];
};

/* Whether the switch has said enough to tell, and then which have failed. */
bool ibs_fans_failed(const struct ibs_enclosure *enclosure, uint16_t *failed);
bool ibs_supplies_failed(const struct ibs_enclosure *enclosure,
			 uint16_t *failed);

/* The tachometer with the lowest speed, or -1. */
int ibs_slowest_fan(const struct ibs_enclosure *enclosure);

#endif
