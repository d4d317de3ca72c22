#include "source/sysfs/port.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "model/bridge.h"
#include "source/sysfs/bond.h"
#include "source/sysfs/counters.h"
#include "source/sysfs/function.h"
#include "source/sysfs/pcie.h"
#include "source/sysfs/traffic.h"
#include "source/sysfs/value.h"

/* The kernel calls Omni-Path's 12.5 Gb/s lanes FDR. */
#define OMNI_PATH_SLOW_LANE_BPS INT64_C(12500000000)

enum {
	LINK_LAYER = IBS_PORT_FILE_COUNT,
	GID,
	NODE_GUID,
	FIRMWARE,
	BOARD,
	PCIE_SPEED,
	PCIE_WIDTH,
	PCIE_MAX_SPEED,
	PCIE_MAX_WIDTH,
	PORT_FOLDER,
	FILE_COUNT,
};

static const char *const file_names[FILE_COUNT] = {
	[IBS_FILE_STATE] = "state",
	[IBS_FILE_PHYS_STATE] = "phys_state",
	[IBS_FILE_RATE] = "rate",
	[IBS_FILE_LID] = "lid",
	[IBS_FILE_SM_LID] = "sm_lid",
	[IBS_FILE_CAP_MASK] = "cap_mask",
	[IBS_FILE_LID_MASK_COUNT] = "lid_mask_count",
	[IBS_FILE_SM_SL] = "sm_sl",
	[LINK_LAYER] = "link_layer",
	[GID] = "gids/0",
	[NODE_GUID] = "node_guid",
	[FIRMWARE] = "fw_ver",
	[BOARD] = "board_id",
	[PCIE_SPEED] = "device/current_link_speed",
	[PCIE_WIDTH] = "device/current_link_width",
	[PCIE_MAX_SPEED] = "device/max_link_speed",
	[PCIE_MAX_WIDTH] = "device/max_link_width",
	[PORT_FOLDER] = "its folder",
};

struct visit {
	struct ibs_hca *hca;
	const struct ibs_context *context;
	int class_fd, device_fd, port_fd;
	struct ibs_sysfs_notes notes;
	char text[IBS_SYSFS_TEXT_SIZE];
};

static void complain(struct visit *v, int file, int rc, const char *text)
{
	if (!(v->hca->told_files & IBS_BIT(file)))
		ibs_sysfs_note(&v->notes, NULL, file_names[file], rc, text);
	v->hca->told_files |= IBS_BIT(file);
}

/* Reads @file into the visit's text; returns whether there is any. */
static bool fetch(struct visit *v, int file)
{
	int rc = ibs_sysfs_read(file < NODE_GUID ? v->port_fd : v->device_fd,
				file_names[file], v->text);

	/* A driver that has no firmware or board leaves their files empty. */
	if (rc && !(rc == -ENODATA && file >= NODE_GUID && file <= BOARD))
		complain(v, file, rc, NULL);
	return !rc;
}

/* Takes a parser's verdict on that text; returns whether it was good. */
static bool parsed(struct visit *v, int file, int rc)
{
	if (rc)
		complain(v, file, rc, v->text);
	return !rc;
}

static void fetch_text(struct visit *v, int file, char *to, size_t size)
{
	if (!*to && fetch(v, file))
		ibs_text_clean(to, size, v->text, sizeof(v->text));
}

static void read_pcie(struct visit *v, int speed_file, int width_file,
		      struct ibs_pcie_link *link)
{
	if (!link->gts && fetch(v, speed_file))
		parsed(v, speed_file,
		       ibs_sysfs_parse_pcie_speed(v->text, &link->gts));
	if (!link->width && fetch(v, width_file))
		parsed(v, width_file,
		       ibs_sysfs_parse_pcie_width(v->text, &link->width));
	link->bps = ibs_pcie_bps(link->gts, link->width);
}

/*
 * What cannot change is read while it is unknown, not just once: the kernel
 * shows a device before it has made all of its files.
 */
static void read_card(struct visit *v, bool renewed)
{
	struct ibs_hca *hca = v->hca;
	struct ibs_card *card = &hca->card;

	if (renewed)
		ibs_sysfs_examine_function(hca, v->class_fd, v->device_fd);
	if (!card->node_guid && fetch(v, NODE_GUID))
		parsed(v, NODE_GUID,
		       ibs_sysfs_parse_groups(v->text, &card->node_guid, 1));
	fetch_text(v, FIRMWARE, card->firmware, sizeof(card->firmware));
	fetch_text(v, BOARD, card->board, sizeof(card->board));
	/* A virtual function has no link of its own. */
	if (card->is_virtual)
		return;
	read_pcie(v, PCIE_SPEED, PCIE_WIDTH, &hca->pcie);
	read_pcie(v, PCIE_MAX_SPEED, PCIE_MAX_WIDTH, &hca->pcie_max);
	ibs_sysfs_read_pcie_hops(&hca->path, v->device_fd);
}

static void read_link_layer(struct visit *v, bool renewed)
{
	struct ibs_hca *hca = v->hca;

	if (renewed) {
		*hca->link_layer = '\0';
		hca->bond = (struct ibs_bond){ 0 };
		/* Omni-Path poses as InfiniBand, but has service channels. */
		hca->omni_path = ibs_sysfs_stamp(v->port_fd, "sc2vl");
	}
	fetch_text(v, LINK_LAYER, hca->link_layer, sizeof(hca->link_layer));
	/* Kernels that lack the file knew no other link layer. */
	hca->infiniband =
		!hca->omni_path && (!*hca->link_layer ||
				    !strcasecmp(hca->link_layer, "InfiniBand"));
}

static void read_code(struct visit *v, int file, uint8_t *code)
{
	if (fetch(v, file) &&
	    parsed(v, file, ibs_sysfs_parse_code(v->text, code)))
		v->hca->numbers[file] = *code;
}

static void read_number(struct visit *v, int file)
{
	uint64_t number;

	if (fetch(v, file) &&
	    parsed(v, file, ibs_sysfs_parse_number(v->text, &number)) &&
	    parsed(v, file, number > UINT32_MAX ? -ERANGE : 0))
		v->hca->numbers[file] = (double)number;
}

/*
 * The file gives InfiniBand's signalling rate. For any other link layer it
 * gives the data rate, dressed up with the InfiniBand speed that comes to it.
 */
static void read_rate(struct visit *v)
{
	struct ibs_hca *hca = v->hca;
	struct ibs_end *end = &hca->end;
	double *gbps = &hca->numbers[IBS_FILE_RATE];
	struct ibs_mode mode;

	if (!fetch(v, IBS_FILE_RATE) ||
	    !parsed(v, IBS_FILE_RATE,
		    ibs_sysfs_parse_rate(v->text, gbps, &mode)) ||
	    ibs_link_down(&end->link))
		return;
	if (hca->infiniband && ibs_mode_rate_bps(mode))
		end->rate_bps = ibs_mode_rate_bps(mode);
	else if (hca->omni_path && mode.speed == IBS_FDR)
		end->rate_bps = mode.width * OMNI_PATH_SLOW_LANE_BPS;
	else
		end->rate_bps = llround(*gbps * 1e9);
	end->link.mode.width = mode.width;
	end->link.mode.speed = hca->infiniband ? mode.speed : 0;
}

static void read_link(struct visit *v)
{
	struct ibs_hca *hca = v->hca;
	struct ibs_link *link = &hca->end.link;
	const struct ibs_options *options = v->context->options;
	bool all = options->stock_names && options->in_collectd;
	int last = all ? IBS_FILE_SM_SL : IBS_FILE_SM_LID;

	read_code(v, IBS_FILE_STATE, &link->state);
	read_code(v, IBS_FILE_PHYS_STATE, &link->phys_state);
	/* The rate of a port that is down is stale, or an error. */
	if (all || !ibs_link_down(link))
		read_rate(v);
	if (ibs_link_up(link) && !hca->card.is_virtual &&
	    !strcasecmp(hca->link_layer, "Ethernet"))
		ibs_sysfs_read_bond(hca, v->class_fd, v->port_fd);
	if (all || hca->infiniband || hca->omni_path)
		for (int file = IBS_FILE_LID; file <= last; file++)
			read_number(v, file);
}

/* The subnet manager sets a GID's prefix when it brings the port up. */
static void read_gid(struct visit *v, bool renewed)
{
	struct ibs_hca *hca = v->hca;
	uint64_t stamp = hca->end.link.state, halves[2];

	for (int file = IBS_FILE_LID; file <= IBS_FILE_SM_LID; file++)
		if (!isnan(hca->numbers[file]))
			stamp = stamp << 24 ^ (uint64_t)hca->numbers[file];
	if (!renewed && *hca->gid && stamp == hca->gid_stamp)
		return;
	hca->gid_stamp = stamp;
	hca->port_guid = 0;
	*hca->gid = '\0';
	if (!fetch(v, GID) ||
	    !parsed(v, GID, ibs_sysfs_parse_groups(v->text, halves, 2)) ||
	    !halves[1])
		return;
	memcpy(hca->gid, v->text, sizeof(hca->gid));
	if (hca->infiniband || hca->omni_path)
		hca->port_guid = halves[1];
}

/* A driver that reloads between two sweeps creates a new port folder. */
static bool was_renewed(struct visit *v)
{
	uint64_t stamp = ibs_sysfs_stamp(v->port_fd, "");
	bool renewed = !stamp || stamp != v->hca->folder_stamp;

	v->hca->folder_stamp = stamp;
	return renewed;
}

/* @first is the port that has read the device's files, or NULL. */
static int read_port(struct visit *v, const struct ibs_hca *first)
{
	struct ibs_hca *hca = v->hca;
	bool renewed = was_renewed(v);
	int rc = 0;

	if (first) {
		hca->card = first->card;
		hca->pcie = first->pcie;
		hca->pcie_max = first->pcie_max;
		hca->path = first->path;
	} else {
		read_card(v, renewed);
		rc = ibs_sysfs_read_device_counters(hca, v->device_fd,
						    v->context, &v->notes);
	}
	hca->identity.fresh = false;
	if (hca->card.node_guid)
		hca->identity.guid = hca->card.node_guid;
	read_link_layer(v, renewed);
	if (renewed && !first && hca->infiniband && !hca->card.is_virtual &&
	    !ibs_is_nvswitch_bridge(hca->card.board, NULL, 0))
		hca->card.bridge_mark = ibs_sysfs_has_bridge_mark(v->device_fd);
	read_link(v);
	read_gid(v, renewed);
	if (ibs_sysfs_read_counters(hca, v->port_fd, v->context, &v->notes))
		rc = -ENOMEM;
	ibs_sysfs_complete_traffic(hca, v->port_fd, v->context->options);
	hca->reachable = hca->end.link.state || hca->end.reading.present;
	for (uint32_t i = 0; i < hca->hw_counters.count; i++)
		hca->reachable |= hca->hw_counters.files[i].present;
	return rc;
}

int ibs_sysfs_read_device(struct ibs_hca *const *ports, uint32_t count,
			  int class_fd, const struct ibs_context *context)
{
	int device_fd = ibs_sysfs_open(class_fd, ports[0]->entry);
	const struct ibs_hca *first = NULL;
	int rc = 0;

	for (uint32_t i = 0; i < count; i++) {
		struct visit v = { ports[i], context, class_fd, device_fd,
				   device_fd };
		char name[32];

		if (v.hca->left_ns)
			continue;
		snprintf(name, sizeof(name), "ports/%u", v.hca->port);
		if (device_fd >= 0)
			v.port_fd = ibs_sysfs_open(device_fd, name);
		/* Our own want of descriptors says nothing of the port. */
		v.hca->swept = v.port_fd >= 0 || ibs_sysfs_absent(v.port_fd);
		if (v.port_fd >= 0) {
			if (read_port(&v, first))
				rc = -ENOMEM;
			ibs_sysfs_close(v.port_fd);
			first = v.hca;
		} else if (!v.hca->swept) {
			complain(&v, PORT_FOLDER, v.port_fd, NULL);
		}
		ibs_sysfs_tell(&v.notes, context->hooks, v.hca->device,
			       v.hca->port);
	}
	if (device_fd >= 0)
		ibs_sysfs_close(device_fd);
	return rc;
}

void ibs_sysfs_forget_port(struct ibs_hca *hca)
{
	hca->swept = hca->reachable = hca->skipped = false;
	hca->end.link = (struct ibs_link){ 0 };
	hca->end.rate_bps = 0;
	hca->pcie = (struct ibs_pcie_link){ 0 };
	for (int i = 0; i < IBS_PORT_FILE_COUNT; i++)
		hca->numbers[i] = NAN;
	ibs_sysfs_forget_counters(hca);
}

void ibs_sysfs_abandon_port(struct ibs_hca *hca)
{
	ibs_sysfs_forget_port(hca);
	hca->folder_stamp = 0;
}
