/* What is plugged into a port: one end of a cable, or a transceiver. */
#ifndef IBS_MODEL_MODULE_H
#define IBS_MODEL_MODULE_H

#include <stdbool.h>

#include "base/util.h"

#define IBS_MODULE_TEXT_SIZE 17

enum ibs_media {
	IBS_MEDIA_UNKNOWN,
	IBS_UNPLUGGED,
	IBS_COPPER,
	IBS_ACTIVE_COPPER,
	IBS_ACTIVE_OPTICAL, /* fibre and both transceivers are one part */
	IBS_TRANSCEIVER,
	IBS_MEDIA_COUNT,
};

/* In the order in which they tell which part is at fault. */
enum ibs_gauge {
	IBS_TX_POWER,
	IBS_BIAS,
	IBS_VOLTAGE,
	IBS_TEMPERATURE,
	IBS_RX_POWER,
	IBS_GAUGE_COUNT,
};

enum ibs_bound {
	IBS_LOW,
	IBS_HIGH,
};

/* A set of faults has a bit for each bound of each gauge. */
#define IBS_FAULT(gauge, bound) IBS_BIT(2 * (gauge) + (bound))
#define IBS_FAULTS_OF(gauge) \
	(IBS_FAULT(gauge, IBS_LOW) | IBS_FAULT(gauge, IBS_HIGH))

/* These are the port's own, and mean something only while its link is up. */
#define IBS_LANE_FAULTS                                          \
	(IBS_FAULTS_OF(IBS_TX_POWER) | IBS_FAULTS_OF(IBS_BIAS) | \
	 IBS_FAULTS_OF(IBS_RX_POWER))

struct ibs_gauge_def {
	const char *unit;
	double steps;  /* in one unit */
	double margin; /* within its limit, by which a fault ends */
	int decimals;
};

extern const struct ibs_gauge_def ibs_gauge_defs[IBS_GAUGE_COUNT];

/* In steps, and each by enum ibs_bound. */
struct ibs_gauge_reading {
	int16_t values[2]; /* the lowest and highest of the port's lanes */
	int16_t limits[2]; /* the module's alarm limits; equal if it has none */
	uint8_t lanes[2];  /* that have those values: the module's, from 0 */
};

struct ibs_module {
	int64_t read_ns;
	struct ibs_gauge_reading gauges[IBS_GAUGE_COUNT];
	uint16_t length_dm;	     /* 0: unknown */
	uint8_t media;		     /* enum ibs_media */
	uint8_t measured;	     /* IBS_BIT() of the gauges */
	bool link_up, link_narrowed; /* when it was read */
	char vendor[IBS_MODULE_TEXT_SIZE], part[IBS_MODULE_TEXT_SIZE];
	char serial[IBS_MODULE_TEXT_SIZE];
};

/* NULL if it is unknown. */
const char *ibs_media_name(enum ibs_media media);

static inline bool ibs_media_is_optical(enum ibs_media media)
{
	return media == IBS_ACTIVE_OPTICAL || media == IBS_TRANSCEIVER;
}

/* In the gauge's unit; NAN if it is not measured. */
double ibs_module_value(const struct ibs_module *module, enum ibs_gauge gauge,
			enum ibs_bound bound);
double ibs_module_limit(const struct ibs_module *module, enum ibs_gauge gauge,
			enum ibs_bound bound);

/* The faults that the reading could show. */
uint16_t ibs_module_judged(const struct ibs_module *module);

/* Those that it does show. One of the @lasting ends only past its margin. */
uint16_t ibs_module_faults(const struct ibs_module *module, uint16_t lasting);

#endif
