/* The state, width and speed of one end of a link. */
#ifndef IBS_LINK_H
#define IBS_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From slow to fast. */
enum ibs_speed {
	IBS_SPEED_UNKNOWN,
	IBS_SDR,
	IBS_DDR,
	IBS_QDR,
	IBS_FDR10,
	IBS_FDR,
	IBS_EDR,
	IBS_HDR,
	IBS_NDR,
	IBS_XDR,
	IBS_SPEED_COUNT,
};

/* PortInfo's codes; 0 is unknown. */
enum ibs_port_state {
	IBS_STATE_DOWN = 1,
	IBS_STATE_INIT,
	IBS_STATE_ARMED,
	IBS_STATE_ACTIVE,
};

enum ibs_phys_state {
	IBS_PHYS_SLEEP = 1,
	IBS_PHYS_POLLING,
	IBS_PHYS_DISABLED,
	IBS_PHYS_TRAINING,
	IBS_PHYS_LINK_UP,
	IBS_PHYS_RECOVERY,
};

struct ibs_mode {
	uint8_t width; /* lanes; 0 is unknown */
	uint8_t speed; /* enum ibs_speed */
};

/* All zero is a port of which nothing is known. */
struct ibs_link {
	uint8_t state, phys_state;
	struct ibs_mode mode;	 /* unknown unless the link is up */
	uint16_t widths_enabled; /* bit n: n lanes */
	uint16_t speeds_enabled; /* bit n: enum ibs_speed n */
	uint8_t mtu;		 /* PortInfo's code: 1 to 5 */
	uint8_t data_lanes;	 /* likewise, of the virtual ones; 1 is one */
};

#define IBS_MODE_TEXT_SIZE 16

/* "HDR", or NULL for an unknown speed. */
const char *ibs_speed_name(enum ibs_speed speed);

/* The inverse, of @length bytes in any letter case. */
enum ibs_speed ibs_speed_parse(const char *name, size_t length);

/* Such as "Active"; "Unknown" for a code that is no state. */
const char *ibs_state_name(unsigned state);

/* Data rate, after line coding; 0 if the width or speed is unknown. */
int64_t ibs_mode_rate_bps(struct ibs_mode mode);

/* Whether @mode carries less than @other: by rate, where both are known. */
bool ibs_mode_below(struct ibs_mode mode, struct ibs_mode other);

/* Whether @mode is known to be narrower or slower than @least, at any rate. */
bool ibs_mode_misses(struct ibs_mode mode, struct ibs_mode least);

/* Writes "4X HDR", or what is known of it, and returns @to. */
char *ibs_mode_text(char to[IBS_MODE_TEXT_SIZE], struct ibs_mode mode);

/* The widest and fastest that both ends enable. */
struct ibs_mode ibs_link_best_mode(const struct ibs_link *a,
				   const struct ibs_link *b);

/* A link is up once it has trained, whatever the subnet manager has done. */
static inline bool ibs_link_up(const struct ibs_link *link)
{
	return link->state > IBS_STATE_DOWN;
}

/* 0 if it is unknown, or the link is not active. */
static inline unsigned ibs_link_mtu_bytes(const struct ibs_link *link)
{
	return link->state == IBS_STATE_ACTIVE && link->mtu && link->mtu <= 5 ?
		       128U << link->mtu :
		       0;
}

static inline bool ibs_link_down(const struct ibs_link *link)
{
	return link->state == IBS_STATE_DOWN;
}

#endif
