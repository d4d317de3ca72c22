/* A RoCE port that stands for several, which the card has bonded. */
#ifndef IBS_SYSFS_BOND_H
#define IBS_SYSFS_BOND_H

#include "model/host.h"

/*
 * Fills in the bond of an Ethernet port that is up and whose rate has been
 * read. Where the members add up, the bond's rate replaces it.
 */
void ibs_sysfs_read_bond(struct ibs_hca *hca, int class_fd, int port_fd);

#endif
