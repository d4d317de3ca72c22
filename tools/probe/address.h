/* IP addresses, by which rdma_cm finds ports and peers. */
#ifndef IBS_PROBE_ADDRESS_H
#define IBS_PROBE_ADDRESS_H

#include <netinet/in.h>

#include "model/latency.h"

#define IBS_MAX_LOCALS 256

struct ibs_ip {
	uint8_t length; /* 4, 16, or 0 for none */
	uint8_t bytes[16];
};

/* An address of this host. */
struct ibs_local {
	struct ibs_ip address, mask;
	uint64_t interface;		   /* a hash of its name */
	char device[IBS_DEVICE_NAME_SIZE]; /* "": it is on no RDMA port */
	unsigned port;
	bool selected; /* by the include and exclude options */
	bool routable; /* RoCE, which unlike IPoIB crosses IP routers */
};

struct ibs_locals {
	struct ibs_local items[IBS_MAX_LOCALS];
	uint32_t count;
};

union ibs_socket_address {
	struct sockaddr any;
	struct sockaddr_in four;
	struct sockaddr_in6 six;
};

static inline int ibs_ip_compare(const struct ibs_ip *a, const struct ibs_ip *b)
{
	return memcmp(a, b, sizeof(*a));
}

static inline bool ibs_locals_share_port(const struct ibs_local *a,
					 const struct ibs_local *b)
{
	return a->port == b->port && !strcmp(a->device, b->device);
}

/* Whether it is the same address on the same interface. */
static inline bool ibs_local_is_same(const struct ibs_local *a,
				     const struct ibs_local *b)
{
	return !ibs_ip_compare(&a->address, &b->address) &&
	       !ibs_ip_compare(&a->mask, &b->mask) &&
	       a->interface == b->interface;
}

/* These give none for NULL, another family, or a text that is a name. */
struct ibs_ip ibs_ip_of(const struct sockaddr *socket);
struct ibs_ip ibs_ip_parse(const char *text);

union ibs_socket_address ibs_ip_socket(const struct ibs_ip *address,
				       uint16_t port);

bool ibs_ip_is_loopback(const struct ibs_ip *address);

/* Whether @address is in the IP subnet of @local. */
bool ibs_local_adjoins(const struct ibs_local *local,
		       const struct ibs_ip *address);

/* The entry for @address, or NULL. */
const struct ibs_local *ibs_locals_find(const struct ibs_locals *locals,
					const struct ibs_ip *address);

bool ibs_locals_are_same(const struct ibs_locals *a,
			 const struct ibs_locals *b);

#endif
