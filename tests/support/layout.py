"""The file that Python and the model share. It mirrors model/world.h and
model/hardware.h."""
from ctypes import (Structure, c_char, c_double, c_float, c_int64, c_uint8,
                    c_uint16, c_uint32, c_uint64)

PORT_SMI, PORT_GSI, PORT_ON_FABRIC, PORT_DENIED = 1, 2, 4, 8
PORT_SMI_DENIED = 16
DEAF_TO_PMA, DEAF_TO_SMP, DEAF_TO_LIDS, DEAF_TO_LID_SMPS = 1, 2, 4, 8


def _numbered(name, count):
    return [name.format(index) for index in range(count)]


# In hardware's units: xmit_data counts words of four bytes.
COUNTERS = {name: index for index, name in enumerate([
    "symbol_errors", "link_recoveries", "link_downs", "rcv_errors",
    "rcv_remote_physical_errors", "rcv_switch_relay_errors", "xmit_discards",
    "xmit_constraint_errors", "rcv_constraint_errors", "link_integrity_errors",
    "buffer_overruns", "vl15_dropped", "xmit_wait", "qp1_dropped",
    "xmit_data", "rcv_data", "xmit_packets", "rcv_packets",
    "xmit_unicast", "rcv_unicast", "xmit_multicast", "rcv_multicast",
    "local_physical_errors", "malformed_packets", "buffer_overrun_errors",
    "dlid_mapping_errors", "vl_mapping_errors", "looping_errors",
    "inactive_discards", "mtu_discards", "lifetime_discards", "hoq_discards",
    *_numbered("vl{}_xmit_wait", 16),
    *_numbered("sl{}_xmit_data", 16), *_numbered("sl{}_rcv_data", 16),
    "rcv_fecn", "rcv_becn", "xmit_time_congested",
    "sync_header_errors", "unknown_blocks",
    *_numbered("lane{}_errors", 12), *_numbered("lane{}_corrected", 12),
    *_numbered("lane{}_uncorrectable", 12),
    "fec_corrected_blocks", "fec_uncorrectable_blocks",
    "fec_corrected_symbols"])}


REGISTERS = {name: index for index, name in enumerate([
    "GeneralInfo", "PCAM", "PLIB", "PMLP", "PPCNT", "PDDR", "MGIR", "MSGI",
    "MTMP", "MFCR", "MFSM", "FORE", "MSPS", "other"])}
TACHOMETERS, MODULE_LANES, TWIN_LANES = 6, 8, 4


class Chassis(Structure):
    _fields_ = [("vs_key", c_uint64), ("service_ns", c_uint64),
                ("requests", c_uint64), ("booted_ns", c_int64),
                ("serial", c_char * 24), ("celsius", c_float),
                ("rpm", c_uint16 * TACHOMETERS), ("supplies", c_uint8 * 2),
                ("is_old", c_uint8), ("shuffles", c_uint8),
                ("manner", c_uint8),
                ("register_manners", c_uint8 * len(REGISTERS))]


class Module(Structure):
    _fields_ = [("vendor", c_char * 16), ("part", c_char * 16),
                ("serial", c_char * 16), ("celsius", c_float),
                ("volts", c_float), ("rx_dbm", c_float * MODULE_LANES),
                ("tx_dbm", c_float * MODULE_LANES),
                ("bias_ma", c_float * MODULE_LANES), ("kind", c_uint8),
                ("is_unplugged", c_uint8), ("is_qsfp", c_uint8)]


class PhyCounts(Structure):
    _fields_ = [("up_ns", c_uint64), ("bits", c_uint64),
                ("raw", c_double * MODULE_LANES), ("effective", c_double),
                ("symbol", c_double)]


class Phy(Structure):
    _fields_ = [("sequence", c_uint64), ("since_ns", c_uint64),
                ("counts", PhyCounts), ("raw_ber", c_double),
                ("effective_ber", c_double), ("symbol_ber", c_double),
                ("module", Module), ("fec", c_uint16), ("trouble", c_uint16),
                ("link", c_uint8), ("speed", c_uint8), ("lanes", c_uint8),
                ("mapped_lanes", c_uint8), ("bad_lane", c_uint8),
                ("lit_while_down", c_uint8), ("local_reason", c_uint8),
                ("remote_reason", c_uint8), ("twin", c_uint8),
                ("is_second_twin", c_uint8), ("is_internal", c_uint8)]


class Counter(Structure):
    _fields_ = [("base", c_uint64), ("since_ns", c_uint64),
                ("per_second", c_double), ("cleared", c_uint64),
                ("wide_offset", c_uint64)]


class Bank(Structure):
    _fields_ = [("sequence", c_uint64), ("counters", Counter * len(COUNTERS))]


class Port(Structure):
    _fields_ = [("mask", c_uint8 * 64), ("bits", c_uint8 * 64),
                ("unsupported", c_uint64),
                ("m_key", c_uint64),
                ("bank", c_uint32), ("fec_mode", c_uint16),
                ("fdr10_enabled", c_uint8), ("fdr10_active", c_uint8)]


class Node(Structure):
    _fields_ = [("guid", c_uint64), ("service_ns", c_uint64),
                ("free_at_ns", c_uint64), ("unsupported", c_uint64),
                ("requests", c_uint64), ("option_mask", c_uint64),
                ("dead_wide", c_uint32), ("smp_time", c_uint8),
                ("pma_time", c_uint8), ("separate_clears", c_uint8),
                ("first_port", c_uint32), ("port_count", c_uint32),
                ("capabilities", c_uint32), ("capabilities2", c_uint32),
                ("busy_replies", c_uint32), ("redirect_qp", c_uint32),
                ("is_switch", c_uint8), ("deaf", c_uint8), ("tick", c_uint8),
                ("cc_threshold", c_uint8), ("is_sm", c_uint8),
                ("sm_state", c_uint8), ("sm_priority", c_uint8),
                ("sm_stalled", c_uint8), ("description", c_char * 64),
                ("vendor_id", c_uint32), ("chassis", Chassis)]


class Stats(Structure):
    _fields_ = [("mads", c_uint64), ("sets", c_uint64),
                ("timeouts", c_uint64), ("lost", c_uint64),
                ("misaddressed", c_uint64), ("issm_opens", c_uint64),
                ("peak_mads", c_uint64), ("peak_smps", c_uint64),
                ("smp", c_uint64 * 256), ("pma", c_uint64 * 256),
                ("cc", c_uint64 * 256),
                ("registers", c_uint64 * len(REGISTERS)),
                ("peak_registers", c_uint64), ("wrong_vs_keys", c_uint64)]


class World(Structure):
    """The file's head. Nodes by rising GUID, ports, phys and banks follow."""
    _fields_ = [("size", c_uint64), ("node_count", c_uint64),
                ("port_count", c_uint64), ("latency_ns", c_uint64),
                ("service_ns", c_uint64), ("register_ns", c_uint64),
                ("loss", c_double),
                ("m_key", c_uint64), ("pkey_indexes", c_uint64),
                ("device_generation", c_uint64), ("weighed_pid", c_uint64),
                ("heap_bytes", c_uint64), ("umad_flags", c_uint8 * 8),
                ("stats", Stats)]
