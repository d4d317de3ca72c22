/* Finds the rails of a fabric, and the cards that are off theirs. */
#ifndef IBS_TOPOLOGY_RAILS_H
#define IBS_TOPOLOGY_RAILS_H

#include "model/fabric.h"

/*
 * Brings the rails of @fabric up to date, if its graph or names have changed.
 * Cables that are only remembered count, so a reboot changes nothing. Those
 * that the expected topology speaks of are no faults. Returns 0, or -ENOMEM
 * with no port judged.
 */
int ibs_rails_update(struct ibs_fabric *fabric);

/* Whether the expected topology has a cable at @port, or at its peer. */
bool ibs_rails_yield_to_plan(const struct ibs_fabric *fabric, uint32_t port);

#endif
