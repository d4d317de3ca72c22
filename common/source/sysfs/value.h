/*
 * The text of sysfs files, with no white space at either end. Each parser
 * returns 0, or -EINVAL with its result untouched.
 */
#ifndef IBS_SYSFS_VALUE_H
#define IBS_SYSFS_VALUE_H

#include "model/host.h"

/* "12345" or "0x1f". */
int ibs_sysfs_parse_number(const char *text, uint64_t *number);

/* The 4 of "4: ACTIVE". */
int ibs_sysfs_parse_code(const char *text, uint8_t *code);

/* "2.5 Gb/sec (1X SDR)"; the part in brackets is optional. */
int ibs_sysfs_parse_rate(const char *text, double *gbps, struct ibs_mode *mode);

/* @count times four groups such as "fe80", between colons: a GUID or a GID. */
int ibs_sysfs_parse_groups(const char *text, uint64_t *words, unsigned count);

/* "8.0 GT/s PCIe", or "Unknown", which gives 0. */
int ibs_sysfs_parse_pcie_speed(const char *text, double *gts);

/* "16". Any text for an unknown width gives 0. */
int ibs_sysfs_parse_pcie_width(const char *text, unsigned *width);

/* Data rate after line coding; 0 if either is unknown. */
int64_t ibs_pcie_bps(double gts, unsigned width);

#endif
