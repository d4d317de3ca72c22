/* ibsweep doctor --survey: what each kind of device answers. */
#ifndef IBS_COMMANDS_SURVEY_H
#define IBS_COMMANDS_SURVEY_H

#include "../command.h"

/* Nothing that it writes, errors included, names anything at this site. */
enum ibs_status ibs_survey_run(const struct ibs_call *call, bool as_json);

#endif
