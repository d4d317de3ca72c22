/* This machine's RDMA ports, as sysfs shows them. */
#ifndef IBS_MODEL_HOST_H
#define IBS_MODEL_HOST_H

#include "model/end.h"
#include "model/latency.h"
#include "model/options.h"
#include "model/pcie.h"

#define IBS_FILE_NAME_SIZE 64
#define IBS_NET_NAME_SIZE 16
#define IBS_GID_TEXT_SIZE 40

#define IBS_MAX_HOST_PORTS 16384
#define IBS_MAX_FOLDER_FILES 1024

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
	/* Reads in a row that the driver refused, and sweeps left to wait. */
	uint8_t refusals, rest;
	uint64_t raw;

	/* The account of analysis/ledger/driver_counters.h. */
	bool primed;
	bool sound; /* in this sweep: it is present, and can be true */
	struct ibs_tally tally;
	uint64_t fell_from, credited;
};

/* A folder that has one number in each file. */
struct ibs_counter_folder {
	struct ibs_counter_file *files; /* by file name */
	uint32_t count, capacity;
	bool exists, told;
	uint8_t link_state; /* at the latest reading */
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
	uint64_t node_guid, system_guid;
	char firmware[64], board[128];
	/* A virtual function or subfunction: its errors are the whole port's.
	 */
	bool is_virtual;
	bool is_software; /* it has no hardware, like Soft RoCE */
	bool is_smi;	  /* its ports are the planes of another device */
	bool bridge_mark; /* its VPD says that it is an NVSwitch bridge */
};

/* What tells a device from others, whatever its name. Zero is unknown. */
struct ibs_identity {
	uint64_t stamp; /* of its folder of ports */
	uint64_t guid;
	uint64_t place;	     /* a hash of its path */
	uint64_t slot;	     /* a hash of its, or its parent's, PCI slot */
	uint32_t port_count; /* selected or not */
	bool is_virtual;
	bool fresh; /* its port has not been read since */
};

/* The bond under an Ethernet port. */
struct ibs_bond {
	char name[IBS_NET_NAME_SIZE]; /* "": there is none */
	bool adds;		      /* its members send at the same time */
	bool shared; /* with other RDMA ports, so this is just one member */
	unsigned members, members_down;
	int64_t member_bps; /* the rate that the driver gives for the port */
};

/* Only the first is counted, and judged without being named. */
enum ibs_port_use {
	IBS_USE_DATA,
	IBS_USE_BRIDGE,	  /* to the NVSwitches */
	IBS_USE_PLANE,	  /* of another port */
	IBS_USE_VIRTUAL,  /* beside physical ports */
	IBS_USE_SOFTWARE, /* beside hardware */
	IBS_USE_HALF,	  /* the same port again, on another PCIe link */
	IBS_USE_MEMBER,	  /* it left sysfs to join a bond */
};

/* Written by analysis/track alone. */
struct ibs_hca_track {
	enum ibs_port_use use;
	const struct ibs_hca *lead; /* of a half; otherwise the port itself */
	bool named;		    /* by the expect-up option */
	bool bystander; /* not named when all named cards were last there */
	bool surplus; /* since it was last active, expect-ports has been met */
	bool judged;
	bool may_be_half;
	bool outruns_link; /* its best PCIe link has been too slow for it */
	bool surely_half;  /* it shares more with its lead than a card */
	/* If it is named: how many physical ports were, when it had a name. */
	uint32_t named_peers;
	uint16_t lid;		 /* the last that it had */
	bool best_is_sum;	 /* the best rate is that of a bond's members */
	bool best_on_infiniband; /* a card can change its link layer */
	int64_t best_rate_bps;
	int64_t absent_ns; /* when it was last missing from sysfs, or 0 */
};

struct ibs_hca {
	struct ibs_end end;
	struct ibs_pcie_link pcie, pcie_max;
	struct ibs_pcie_path path;
	struct ibs_bond bond;
	struct ibs_hca_track track;

	uint64_t id; /* stays with the card when its name changes */
	char device[IBS_DEVICE_NAME_SIZE];
	unsigned port;
	/* For how many sweeps in a row a read of its device has hung. */
	uint32_t hung_sweeps;
	/* When it left sysfs, or 0. Unless it is gone, it is just unknown. */
	int64_t left_ns;
	bool swept;	/* this sweep came to it before its deadline */
	bool reachable; /* and found its state or a counter */
	bool skipped; /* in this sweep, as another function of its card hangs */
	bool gone;    /* from sysfs, and it is expected up */
	bool renamed; /* in this sweep */
	bool displaced;	     /* it has left, and its name no longer means it */
	uint8_t data_octets; /* as in the meter */
	bool infiniband;     /* not Ethernet, Omni-Path or EFA */
	struct ibs_card card;
	char link_layer[16], gid[IBS_GID_TEXT_SIZE];
	uint64_t port_guid;
	double numbers[IBS_PORT_FILE_COUNT]; /* NAN where unknown */

	struct ibs_counter_folder counters, counters_ext, hw_counters;
	/* The device's own hw_counters, kept by its first port. */
	struct ibs_counter_folder device_counters;

	/* The bookkeeping of source/sysfs/. */
	char entry[IBS_DEVICE_NAME_SIZE]; /* the device's name, not cleaned */
	struct ibs_identity identity;
	const struct ibs_traffic_files *traffic_files;
	uint64_t folder_stamp, gid_stamp;
	uint64_t counted_guid; /* the card that the accounts are of */
	uint32_t told_files, told_counters;
	uint32_t known_wide;
	bool listed, omni_path;
};

struct ibs_host {
	/* By device and port. The displaced follow, in case they return. */
	struct ibs_hca **ports;
	uint32_t port_count, displaced_count, port_capacity;
	uint64_t arrivals; /* the last id that a port was given */
	bool all_listed;   /* the latest scan missed no port */
	struct ibs_latency latency;

	/* Written by analysis/track alone. */
	struct {
		int64_t since_ns;  /* the first sweep */
		int64_t booted_ns; /* when state of an earlier boot came */
		bool looked;	   /* in this run */
		struct ibs_stuck_waits stuck_waits;
		/* Ports that were expected up, and lost their names to others.
		 */
		uint32_t lost_count;
		const struct ibs_hca *lost; /* one of them */
	} track;
};

/* The name of each counter in a port's counters folder. */
extern const char *const ibs_counter_files[IBS_COUNTER_COUNT];

/* A port that is not is a spare, and may be down. */
static inline bool ibs_hca_is_cabled(const struct ibs_hca *hca)
{
	return hca->end.track.was_up || hca->track.named;
}

/* It has left sysfs, and is kept only for its findings. */
static inline bool ibs_hca_only_remembered(const struct ibs_hca *hca)
{
	return hca->left_ns && !hca->gone;
}

/* Counts the ports that are more than that. */
static inline uint32_t ibs_host_ports_present(const struct ibs_host *host)
{
	uint32_t count = 0;

	for (uint32_t i = 0; host && i < host->port_count; i++)
		count += !ibs_hca_only_remembered(host->ports[i]);
	return count;
}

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
