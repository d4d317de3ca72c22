#include "model/module.h"

#include <math.h>
#include <stddef.h>

const struct ibs_gauge_def ibs_gauge_defs[IBS_GAUGE_COUNT] = {
	[IBS_TX_POWER] = { "dBm", 100, 0.3, 2 },
	[IBS_BIAS] = { "mA", 100, 0.2, 2 },
	[IBS_VOLTAGE] = { "V", 1000, 0.01, 3 },
	[IBS_TEMPERATURE] = { "°C", 100, 2, 1 },
	[IBS_RX_POWER] = { "dBm", 100, 0.3, 2 },
};

const char *ibs_media_name(enum ibs_media media)
{
	static const char *const names[IBS_MEDIA_COUNT] = {
		[IBS_UNPLUGGED] = "unplugged",
		[IBS_COPPER] = "copper",
		[IBS_ACTIVE_COPPER] = "active_copper",
		[IBS_ACTIVE_OPTICAL] = "active_optical",
		[IBS_TRANSCEIVER] = "transceiver",
	};

	return names[media];
}

double ibs_module_value(const struct ibs_module *module, enum ibs_gauge gauge,
			enum ibs_bound bound)
{
	if (!(module->measured & IBS_BIT(gauge)))
		return NAN;
	return module->gauges[gauge].values[bound] /
	       ibs_gauge_defs[gauge].steps;
}

double ibs_module_limit(const struct ibs_module *module, enum ibs_gauge gauge,
			enum ibs_bound bound)
{
	const int16_t *limits = module->gauges[gauge].limits;

	if (!(module->measured & IBS_BIT(gauge)) ||
	    limits[IBS_LOW] >= limits[IBS_HIGH])
		return NAN;
	return limits[bound] / ibs_gauge_defs[gauge].steps;
}

uint16_t ibs_module_judged(const struct ibs_module *module)
{
	uint16_t judged = 0;

	for (int gauge = 0; gauge < IBS_GAUGE_COUNT; gauge++)
		if (!isnan(ibs_module_limit(module, gauge, IBS_LOW)))
			judged |= IBS_FAULTS_OF(gauge);
	return judged;
}

uint16_t ibs_module_faults(const struct ibs_module *module, uint16_t lasting)
{
	uint16_t faults = 0;

	for (int gauge = 0; gauge < IBS_GAUGE_COUNT; gauge++) {
		for (int bound = IBS_LOW; bound <= IBS_HIGH; bound++) {
			uint16_t fault = IBS_FAULT(gauge, bound);
			double above = ibs_module_value(module, gauge, bound) -
				       ibs_module_limit(module, gauge, bound);
			double margin = lasting & fault ?
						ibs_gauge_defs[gauge].margin :
						0;

			if ((bound == IBS_HIGH ? above : -above) > -margin)
				faults |= fault;
		}
	}
	return faults;
}
