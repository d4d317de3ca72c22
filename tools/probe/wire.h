/*
 * The datagrams. A probe gets two replies: the echo, at once, and then the
 * receipt, which says how long the echo took to leave. All begin alike:
 *
 *   0 "IBSW"   4 version   5 type   6 flags   7 look-up
 *   8 token   16 sequence   24 delay_ns   28 doubt_ns       (big-endian)
 */
#ifndef IBS_PROBE_WIRE_H
#define IBS_PROBE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In rdma_cm's own space of ports, which is not that of UDP sockets. */
#define IBS_SERVICE_PORT 18519

#define IBS_MESSAGE_BYTES 32
/* The most that a link adds: RoCE v2 over IPv6 in a VLAN, with its gap. */
#define IBS_HEADER_BYTES 114
/* Padded to outweigh both replies, so that a responder amplifies nothing. */
#define IBS_PROBE_BYTES 192

#define IBS_NOT_TIMED UINT32_MAX

enum ibs_message_type {
	IBS_MESSAGE_PROBE = 1,
	IBS_MESSAGE_ECHO,
	IBS_MESSAGE_RECEIPT,
	/* The private data of a look-up, and of its reply with the token. */
	IBS_MESSAGE_HELLO,
	IBS_MESSAGE_WELCOME,
};

struct ibs_message {
	enum ibs_message_type type;
	uint8_t look_up;	  /* changes when the prober has made another */
	uint64_t token, sequence; /* the responder's, and the prober's */

	/* Of a receipt. */
	bool by_card;
	uint32_t delay_ns, doubt_ns;
};

/* Returns how many bytes it has. */
size_t ibs_message_encode(uint8_t to[IBS_PROBE_BYTES],
			  const struct ibs_message *message);

/*
 * Whether the @length bytes are one. Only the first IBS_MESSAGE_BYTES need to
 * be at @from.
 */
bool ibs_message_decode(const uint8_t *from, size_t length,
			struct ibs_message *message);

#endif
