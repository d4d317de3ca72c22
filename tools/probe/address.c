#include "address.h"

#include <arpa/inet.h>
#include <stddef.h>

struct ibs_ip ibs_ip_of(const struct sockaddr *socket)
{
	struct ibs_ip address = { 0 };
	const char *from = (const char *)socket;

	if (socket && socket->sa_family == AF_INET) {
		address.length = 4;
		memcpy(address.bytes,
		       from + offsetof(struct sockaddr_in, sin_addr), 4);
	} else if (socket && socket->sa_family == AF_INET6) {
		address.length = 16;
		memcpy(address.bytes,
		       from + offsetof(struct sockaddr_in6, sin6_addr), 16);
	}
	return address;
}

struct ibs_ip ibs_ip_parse(const char *text)
{
	struct ibs_ip address = { 0 };

	if (inet_pton(AF_INET, text, address.bytes) == 1)
		address.length = 4;
	else if (inet_pton(AF_INET6, text, address.bytes) == 1)
		address.length = 16;
	return address;
}

union ibs_socket_address ibs_ip_socket(const struct ibs_ip *address,
				       uint16_t port)
{
	union ibs_socket_address socket = { .six = { 0 } };

	if (address->length == 4) {
		socket.four.sin_family = AF_INET;
		socket.four.sin_port = htons(port);
		memcpy(&socket.four.sin_addr, address->bytes, 4);
	} else {
		socket.six.sin6_family = AF_INET6;
		socket.six.sin6_port = htons(port);
		memcpy(&socket.six.sin6_addr, address->bytes, 16);
	}
	return socket;
}

bool ibs_ip_is_loopback(const struct ibs_ip *address)
{
	if (address->length == 4)
		return address->bytes[0] == IN_LOOPBACKNET;
	return !memcmp(address->bytes, &in6addr_loopback, 16);
}

bool ibs_local_adjoins(const struct ibs_local *local,
		       const struct ibs_ip *address)
{
	for (unsigned i = 0; i < address->length; i++)
		if ((address->bytes[i] ^ local->address.bytes[i]) &
		    local->mask.bytes[i])
			return false;
	return address->length == local->address.length;
}

const struct ibs_local *ibs_locals_find(const struct ibs_locals *locals,
					const struct ibs_ip *address)
{
	for (uint32_t i = 0; i < locals->count; i++)
		if (!ibs_ip_compare(&locals->items[i].address, address))
			return &locals->items[i];
	return NULL;
}

bool ibs_locals_are_same(const struct ibs_locals *a, const struct ibs_locals *b)
{
	bool same = a->count == b->count;

	for (uint32_t i = 0; same && i < a->count; i++)
		same = ibs_local_is_same(&a->items[i], &b->items[i]) &&
		       ibs_locals_share_port(&a->items[i], &b->items[i]);
	return same;
}
