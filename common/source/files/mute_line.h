/* One line of a mute file: "[KIND][@NODE[:PORT]] [until=TIME] [# reason]". */
#ifndef IBS_FILES_MUTE_LINE_H
#define IBS_FILES_MUTE_LINE_H

#include "base/error.h"
#include "model/mute_list.h"

/*
 * Adds the mutes in @text, if there are any, and spoils @text. Returns 0,
 * -EINVAL with @list as it was, or -ENOMEM.
 */
int ibs_mute_line_parse(char *text, unsigned number, struct ibs_mute_list *list,
			struct ibs_error *err);

#endif
