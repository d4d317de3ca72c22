/* This machine's RDMA ports, as sysfs shows them. */
#ifndef IBS_MODEL_HOST_H
#define IBS_MODEL_HOST_H

#include "model/end.h"
#include "model/options.h"

/* The kernel's limit on a device name. */
#define IBS_DEVICE_NAME_SIZE 64
#define IBS_FILE_NAME_SIZE 64
#define IBS_GID_TEXT_SIZE 40

#define IBS_MAX_HOST_PORTS 16384
#define IBS_MAX_FOLDER_FILES 1024

/* Zero is unknown. */
struct ibs_pcie_link {
	double gts; /* gigatransfers per second and lane */
	unsigned width;
	int64_t bps; /* all lanes, after line coding */
};

/* What a file of hw_counters holds. */
enum ibs_file_role {
	IBS_ROLE_COUNTER,
	IBS_ROLE_GAUGE,
	IBS_ROLE_SETTING,
};

struct ibs_counter_file {
	char file[IBS_FILE_NAME_SIZE];
	char name[IBS_FILE_NAME_SIZE]; /* fit for a field; empty if none is */
	uint8_t role;
	bool listed, present; /* in this sweep: it exists; it gave a number */
	bool told;	      /* its trouble is in the log */
	uint64_t raw;

	/* The account of analysis/ledger/driver_counters.h. */
	bool primed;
	struct ibs_tally tally;
	uint64_t fell_from, credited;
};

/* A folder that has one number in each file. */
struct ibs_counter_folder {
	struct ibs_counter_file *files; /* by file name */
	uint32_t count, capacity;
	bool exists, told;
	int64_t read_ns;
};

/* A port's files that begin with a number. */
enum ibs_port_file {
	IBS_FILE_STATE,
	IBS_FILE_PHYS_STATE,
	IBS_FILE_RATE, /* nominal, in Gb/s */
	IBS_FILE_LID,
	IBS_FILE_SM_LID,
	IBS_FILE_CAP_MASK,
	IBS_FILE_LID_MASK_COUNT,
	IBS_FILE_SM_SL,
	IBS_PORT_FILE_COUNT,
};

/* What the ports of a device share. Zero and "" are unknown. */
struct ibs_card {
	uint64_t node_guid;
	char firmware[64], board[128];
	bool is_virtual; /* SR-IOV: its error counters are the whole port's */
};

struct ibs_hca {
	struct ibs_end end;
	struct ibs_pcie_link pcie, pcie_max;
	/* Written by analysis/track alone. */
	struct {
		int64_t best_rate_bps;
		bool duplicate; /* a virtual function of a port that we see */
	} track;

	char device[IBS_DEVICE_NAME_SIZE];
	unsigned port;
	bool swept;	/* this sweep came to it before its deadline */
	bool reachable; /* and found its state or a counter */
	bool gone;	/* from sysfs, and it is expected up */
	/* When it left sysfs, or 0. Unless it is gone, it is just unknown. */
	int64_t left_ns;
	bool infiniband; /* not Ethernet, Omni-Path or EFA */
	struct ibs_card card;
	char link_layer[16], gid[IBS_GID_TEXT_SIZE];
	uint64_t port_guid;
	double numbers[IBS_PORT_FILE_COUNT]; /* NAN where unknown */

	struct ibs_counter_folder counters, counters_ext, hw_counters;
	/* The device's own hw_counters, kept by its first port. */
	struct ibs_counter_folder device_counters;

	/* The bookkeeping of source/sysfs/. */
	char entry[IBS_DEVICE_NAME_SIZE]; /* the device's name, not cleaned */
	uint64_t inode, gid_stamp;
	uint64_t counted_guid; /* the card that the accounts are of */
	int64_t changed_ns;
	uint32_t told_files, told_counters;
	uint32_t known_wide;
	bool listed, omni_path;
};

struct ibs_host {
	struct ibs_hca **ports; /* by device and port */
	uint32_t port_count, port_capacity;

	/* Written by analysis/track alone. */
	struct {
		int64_t since_ns; /* the first sweep */
		struct ibs_stuck_waits stuck_waits;
	} track;
};

/* The name of each counter in a port's counters folder. */
extern const char *const ibs_counter_files[IBS_COUNTER_COUNT];

void ibs_hca_destroy(struct ibs_hca *hca);
void ibs_host_release(struct ibs_host *host);

/* Where the entry for @file is, or belongs, in @folder. */
uint32_t ibs_folder_place(const struct ibs_counter_folder *folder,
			  const char *file);

/* The entry for @file if it exists in this sweep, or NULL. */
const struct ibs_counter_file *ibs_folder_find(
	const struct ibs_counter_folder *folder, const char *file);

/* Whether a pattern, DEVICE or DEVICE:PORT, takes in this port. */
bool ibs_port_matches(const struct ibs_strings *patterns, const char *device,
		      unsigned port);

/* The first pattern of the expect-up option that matches no port, or NULL. */
const char *ibs_host_lacks(const struct ibs_host *host,
			   const struct ibs_options *options);

/* Whether the include and exclude options leave this port in. */
bool ibs_port_selected(const struct ibs_options *options, const char *device,
		       unsigned port);

/* False if they leave out all ports of @device, whichever it has. */
bool ibs_device_selected(const struct ibs_options *options, const char *device);

#endif
