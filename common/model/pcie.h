/* The PCIe links between a card and its root port. */
#ifndef IBS_MODEL_PCIE_H
#define IBS_MODEL_PCIE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* "0000:01:00.0"; the domain can have up to eight digits. */
#define IBS_PCI_ADDRESS_SIZE 17
#define IBS_MAX_PCIE_HOPS 4

/* Zero is unknown. */
struct ibs_pcie_link {
	double gts; /* gigatransfers per second and lane */
	unsigned width;
	int64_t bps; /* all lanes, after line coding */
};

/* The link above a PCIe switch. */
struct ibs_pcie_hop {
	char upper[IBS_PCI_ADDRESS_SIZE], lower[IBS_PCI_ADDRESS_SIZE];
	struct ibs_pcie_link now;
	struct ibs_pcie_link best; /* that both ends can do */
};

struct ibs_pcie_path {
	char address[IBS_PCI_ADDRESS_SIZE]; /* of the function, or "" */
	unsigned slot_width;		    /* 0: unknown */
	unsigned hop_count;
	struct ibs_pcie_hop hops[IBS_MAX_PCIE_HOPS]; /* from the card up */
};

/* Whether both addresses are known, and are functions on one link. */
static inline bool ibs_pci_same_slot(const char *a, const char *b)
{
	return *a && !strncmp(a, b, strlen(a) - 1);
}

/* Whether both are known, and have the same function number. */
static inline bool ibs_pci_same_function(const char *a, const char *b)
{
	return *a && *b && a[strlen(a) - 1] == b[strlen(b) - 1];
}

#endif
