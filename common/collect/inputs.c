#include "collect/input.h"

extern const struct ibs_input ibs_host_input, ibs_fabric_input;

const struct ibs_input *const ibs_inputs[IBS_MAX_INPUTS + 1] = {
	&ibs_host_input,
	&ibs_fabric_input,
};
