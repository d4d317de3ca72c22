/* The fake's nodes, cables and routes: what ibsim is to the model. */
#ifndef FAKE_FABRIC_H
#define FAKE_FABRIC_H

#include <stdio.h>

#include "../support/model/agents.h"
#include "fake.h"
#include "source/discovery/key_stream.h"

enum {
	FAKE_MAX_NODES = 1024,
	FAKE_MAX_PORTS = 8192,
	FAKE_TABLE_LIDS = 1024,
	FAKE_CLASS_SA = 3
};

#define FAKE_START_NS (1000 * IBS_NS_PER_S)

/* A width in lanes, and an index into the speeds from SDR on. */
struct fake_mode {
	unsigned width, speed;
};

/* Shares of the time, and what the counters have been told of them. */
struct fake_flow {
	double sends, waits;
	double bps, ticks_per_s;
};

struct fake_port {
	struct fake_node *node;
	unsigned number;
	struct fake_port *peer; /* also while the cable is pulled */
	bool pulled, disabled;
	uint8_t state, held_state; /* of a link that has trained */
	struct fake_mode mode, best;
	struct fake_flow flow;
	uint16_t lid;  /* a switch's is on port 0 */
	unsigned load; /* scratch of tables.c */
};

struct fake_node {
	char name[32];
	enum ibs_node_type type;
	uint16_t device_id;
	uint32_t vendor_id, revision;
	uint64_t guid, system_guid;
	unsigned port_count;
	struct fake_port *ports; /* from 0 */
	struct node *model;
	bool planes;	/* its ports share one GUID and one LID */
	bool reached;	/* by LID, from the local port */
	uint8_t *table; /* of a switch, after "tables" */
	uint16_t top;
	unsigned distance; /* scratch of tables.c */
};

enum fake_helper {
	FAKE_HELPER_WORKS,
	FAKE_HELPER_FAILS,
	FAKE_HELPER_CRASHES,
	FAKE_HELPER_HANGS,
};

enum fake_sa {
	FAKE_SA_FLAT,
	FAKE_SA_SPLITS,
	FAKE_SA_REFUSES,
	FAKE_SA_SILENT,
};

struct fake_fabric {
	int64_t now_ns, tick_ns;
	uint64_t seed;
	struct fake_node nodes[FAKE_MAX_NODES];
	struct fake_port ports[FAKE_MAX_PORTS];
	unsigned node_count, port_count, bank_count;
	unsigned speed; /* of new cables */

	uint16_t last_lid, sm_lid;
	struct fake_port *routes[IBS_MAX_LID + 1];
	bool reach_known, has_flows;

	bool has_tables, tables_bypassed, levels_merged, one_lane;
	uint8_t lmc;
	enum fake_sa sa;
	unsigned paths_asked;

	struct fake_port *local;
	bool device_gone, device_denied, limited_member;
	bool device_renamed;	 /* from mlx5_0 to ibp1s0 */
	int64_t smps_left_ns[8]; /* when those of closed descriptors end */
	enum fake_helper helper;
	int64_t discovery_ns;

	struct fake_hung_card {
		char name[32];
		bool being_read;
	} hung[64];
	unsigned hung_count;
};

extern struct fake_fabric *fake;

_Noreturn void fake_die(const char *format, ...) IBS_PRINTF(1, 2);

/* fabric.c */
void fake_fabric_create(void);
void fake_fabric_destroy(void);
struct fake_node *fake_add_node(enum ibs_node_type type, const char *name,
				unsigned port_count);
void fake_cable(struct fake_port *a, struct fake_port *b);
/* @place is "NODE" or "NODE:PORT"; with no port, the first. */
struct fake_node *fake_node(const char *place);
struct fake_port *fake_port(const char *place);
/* The port that has the LID and the capabilities of @port. */
struct fake_port *fake_addressed(struct fake_port *port);
uint64_t fake_port_guid(const struct fake_port *port);
struct port *fake_model_port(const struct fake_port *port);
/* Valid until another port gets one. */
struct bank *fake_bank(struct fake_port *port);
/* PortInfo's PortState. */
unsigned fake_state(const struct fake_port *port);
/* What a subnet manager's sweep does: activates links and sets routes. */
void fake_route(void);
/* What `opensm -r` does, from another place: all LIDs move on by one. */
void fake_reassign_lids(void);
/* The port that a MAD enters by, or NULL if it is lost on the way. */
struct fake_port *fake_deliver(unsigned lid, const uint8_t *mad);

/* topology.c */
void fake_build_tree(unsigned hosts, unsigned radix);
void fake_load(const char *path);
/* With @design, also cables that are pulled, and each at its best. */
void fake_save(FILE *to, bool design);

/* answers.c */
unsigned fake_speed(const char *name);
const char *fake_speed_name(unsigned speed);
double fake_mode_bps(struct fake_mode mode);
bool fake_accepts(struct fake_port *at, const struct packet *request);
void fake_answer(struct fake_port *at, const struct packet *request,
		 struct packet *reply);

/* counters.c */
unsigned fake_counter_index(const char *name);
struct counter *fake_counter(struct fake_port *port, const char *name);
void fake_zero_counters(struct fake_node *node);

/* flows.c */
void fake_send(struct fake_port *port, double bps);
void fake_flows_update(void);

/* hardware.c */
struct phy *fake_phy(const struct fake_port *port);
/* Twins have the same. */
struct module *fake_module(const struct fake_port *port);
void fake_add_hardware(struct fake_node *node);
void fake_restart_hardware(struct fake_node *node);
/* For each end, after a change of its state or mode; or of its peer. */
void fake_link_changed(const struct fake_port *port);
void fake_cable_changed(const struct fake_port *port);
/* Without @serial, one is made from the ends that the part has. */
void fake_fit_module(const struct fake_port *port, unsigned kind,
		     const char *serial);
void fake_twin(const struct fake_port *first, const struct fake_port *second);
/* A full field has no NUL. */
void fake_put_text(char *field, size_t size, const char *text);

/* tables.c */
struct fake_trace {
	struct fake_port *ports[64]; /* by which it leaves each switch */
	unsigned count;
	bool arrives, circles;
};

struct fake_trace fake_trace(const struct fake_port *from, unsigned lid);
unsigned fake_lid_count(const struct fake_port *port);
void fake_tables_write(void);
void fake_tables_destroy(void);
/* Whether a MAD from the local port gets there, and its reply back. */
bool fake_tables_carry(struct fake_port *to);
void fake_tables_answer(const struct fake_node *node, const uint8_t *request,
			uint8_t *reply);

/* wire.c */
/* Draws the fate of one attempt at a request. */
bool fake_is_lost(void);
int fake_find_port(const char *wanted, struct ibs_local_port *local,
		   struct ibs_error *err);
const char *fake_device_name(void);
int fake_open_port(struct ibs_transport **transport, struct ibs_error *err);

/* discovery.c: the helper's graph, or NULL if nothing answers. */
struct ibs_graph *fake_discover(uint64_t m_key);
/* The same if M_Keys differ. @said is what the helper would print. */
struct ibs_graph *fake_walk(const struct ibs_discovery_keys *keys,
			    struct ibs_error *said);

/* files.c */
void fake_files_create(void);
void fake_files_destroy(void);
void fake_write(const char *path, const char *text);
void fake_remove(const char *path);
void fake_add_card(const char *name, unsigned ports);
void fake_plug_card(const char *name, const char *addresses);
void fake_rename_card(const char *name, const char *new_name);

#define FAKE_DEVICES "sys/class/infiniband"

#endif
