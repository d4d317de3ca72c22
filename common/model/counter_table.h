/*
 * A port's main counters, one row each: its id, its width in PortCounters (0 if
 * that lacks it), its file in sysfs, and the name, unit and help of its field.
 * source/mad/pma.c says where each is in a reply.
 *
 * Traffic comes first; data is counted in words of 4 octets at any link width.
 * Errors follow in the order of the CounterSelect bits, and then the wait.
 * New rows go last.
 */
#ifndef IBS_MODEL_COUNTER_TABLE_H
#define IBS_MODEL_COUNTER_TABLE_H

#define IBS_COUNTERS(ROW)                                                      \
	ROW(IBS_XMIT_DATA, 32, "port_xmit_data", "xmit_bytes", "bytes",        \
	    "Data sent, headers included.")                                    \
	ROW(IBS_RCV_DATA, 32, "port_rcv_data", "rcv_bytes", "bytes",           \
	    "Data received, headers included.")                                \
	ROW(IBS_XMIT_PACKETS, 32, "port_xmit_packets", "xmit_packets",         \
	    "packets", "Packets sent.")                                        \
	ROW(IBS_RCV_PACKETS, 32, "port_rcv_packets", "rcv_packets", "packets", \
	    "Packets received.")                                               \
	ROW(IBS_XMIT_UNICAST, 0, "unicast_xmit_packets",                       \
	    "xmit_unicast_packets", "packets", "Unicast packets sent.")        \
	ROW(IBS_RCV_UNICAST, 0, "unicast_rcv_packets", "rcv_unicast_packets",  \
	    "packets", "Unicast packets received.")                            \
	ROW(IBS_XMIT_MULTICAST, 0, "multicast_xmit_packets",                   \
	    "xmit_multicast_packets", "packets", "Multicast packets sent.")    \
	ROW(IBS_RCV_MULTICAST, 0, "multicast_rcv_packets",                     \
	    "rcv_multicast_packets", "packets", "Multicast packets received.") \
	ROW(IBS_SYMBOL_ERRORS, 16, "symbol_error", "symbol_errors", "errors",  \
	    "Bit errors on a lane that FEC left over.")                        \
	ROW(IBS_LINK_RECOVERIES, 8, "link_error_recovery", "link_recoveries",  \
	    "events", "Times the link retrained without going down.")          \
	ROW(IBS_LINK_DOWNS, 8, "link_downed", "link_downs", "events",          \
	    "Times the link went down.")                                       \
	ROW(IBS_RCV_ERRORS, 16, "port_rcv_errors", "rcv_errors", "packets",    \
	    "Packets that arrived damaged, CRC failures among them.")          \
	ROW(IBS_RCV_REMOTE_ERRORS, 16, "port_rcv_remote_physical_errors",      \
	    "rcv_remote_physical_errors", "packets",                           \
	    "Packets that an earlier hop had marked as damaged.")              \
	ROW(IBS_RCV_RELAY_ERRORS, 16, "port_rcv_switch_relay_errors",          \
	    "rcv_switch_relay_errors", "packets",                              \
	    "Packets that the switch had no way to forward.")                  \
	ROW(IBS_XMIT_DISCARDS, 16, "port_xmit_discards", "xmit_discards",      \
	    "packets",                                                         \
	    "Packets dropped because the port was down or blocked.")           \
	ROW(IBS_XMIT_CONSTRAINT_ERRORS, 8, "port_xmit_constraint_errors",      \
	    "xmit_constraint_errors", "packets",                               \
	    "Packets not sent because of partition enforcement.")              \
	ROW(IBS_RCV_CONSTRAINT_ERRORS, 8, "port_rcv_constraint_errors",        \
	    "rcv_constraint_errors", "packets",                                \
	    "Packets refused because of partition enforcement.")               \
	ROW(IBS_INTEGRITY_ERRORS, 4, "local_link_integrity_errors",            \
	    "link_integrity_errors", "events",                                 \
	    "Times physical errors passed the port's threshold.")              \
	ROW(IBS_BUFFER_OVERRUNS, 4, "excessive_buffer_overrun_errors",         \
	    "buffer_overruns", "events",                                       \
	    "Times the receive buffer overran again and again.")               \
	ROW(IBS_VL15_DROPPED, 16, "VL15_dropped", "vl15_dropped", "packets",   \
	    "Subnet management packets dropped for want of room.")             \
	ROW(IBS_XMIT_WAIT, 32, "port_xmit_wait", "xmit_wait", "ticks",         \
	    "Ticks in which the port had data and could not send.")

#endif
