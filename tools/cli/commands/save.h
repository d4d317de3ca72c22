/* Writes a fabric as ibnetdiscover would, and so that ibsim loads it. */
#ifndef IBS_SAVE_H
#define IBS_SAVE_H

#include "../view.h"

/* Saves the cables that are there, not those remembered or expected. */
int ibs_topology_save(const struct ibs_view *view, const char *path,
		      struct ibs_error *err);

#endif
