/* Writes a fabric as ibnetdiscover would, and so that ibsim loads it. */
#ifndef IBS_SAVE_H
#define IBS_SAVE_H

#include "../view.h"

/*
 * Saves the cables that are there, not those remembered or expected. Lists what
 * an older file at @path loses by that, and at a terminal then needs @force.
 */
int ibs_topology_save(const struct ibs_view *view, const struct ibs_call *call,
		      const char *path, bool force, struct ibs_error *err);

#endif
