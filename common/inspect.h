/*
 * The core, as the command sees it beside ibsweep.h: saved topologies, links,
 * differences, a verdict and the doctor's checks. Fabrics, hosts and reports
 * are the plain structs of model/, which callers only read.
 */
#ifndef IBS_INSPECT_H
#define IBS_INSPECT_H

#include <stdio.h>

#include "base/array.h"
#include "ibsweep.h"
#include "model/fabric.h"
#include "model/health.h"
#include "model/routes.h"
#include "model/survey.h"

/* Exit codes, as in Nagios. */
enum ibs_status {
	IBS_STATUS_OK,
	IBS_STATUS_WARNING,
	IBS_STATUS_CRITICAL,
	IBS_STATUS_UNKNOWN,
};

/* Saved topologies */

struct ibs_saved;

/*
 * Reads the topology at @path, which may be a pipe or "-" for standard input,
 * with the name map and the roots of @options.
 */
int ibs_saved_open(struct ibs_saved **saved, const char *path,
		   const struct ibs_options *options, struct ibs_error *err);

/*
 * Before @saved, which may be NULL, is compared with @other: a sheet finds its
 * nodes there, and a report of ibnetdiscover -p their GUIDs. Returns 0 or
 * -ENOMEM, after which it can only be closed.
 */
int ibs_saved_align(struct ibs_saved *saved, const struct ibs_fabric *other,
		    const struct ibs_options *options);

/* Accepts NULL. */
bool ibs_saved_is_sheet(const struct ibs_saved *saved);

/* Gives an error if a row was refused in the sheet that @fabric is or expects.
 */
int ibs_plan_check(const struct ibs_fabric *fabric, struct ibs_error *err);

/* Has a graph, names, a shape and totals, but no ends and no targets. */
const struct ibs_fabric *ibs_saved_fabric(const struct ibs_saved *saved);

/* Accepts NULL. */
void ibs_saved_close(struct ibs_saved *saved);

/* Latency */

/* Whether the helper has yet to say something of a peer. */
bool ibs_latency_is_pending(const struct ibs_latency *latency);

/* Critical if nothing came back, and a warning if too much was lost. */
enum ibs_status ibs_pair_status(const struct ibs_pair *pair,
				const struct ibs_options *options);

/* The worst of those. Sets @reason if there is no pair to judge. */
enum ibs_status ibs_latency_verdict(const struct ibs_report *report,
				    struct ibs_error *reason);

/* Links and ports, of a live or a saved fabric */

/* A link, seen from one of its ports. */
struct ibs_link_summary {
	unsigned state;	      /* 0 if neither end answers */
	struct ibs_mode mode; /* unknown unless it is up */
	/* What leaves by that port, as either end counted it; or NAN. */
	double xmit_bps, xmit_utilization;
};

struct ibs_link_summary ibs_link_summarize(const struct ibs_fabric *fabric,
					   uint32_t port);

/*
 * The same for all planes of its cable: their lanes and traffic, the best
 * state, the lowest speed and the highest utilization.
 */
struct ibs_link_summary ibs_cable_summarize(const struct ibs_fabric *fabric,
					    uint32_t port);

/* The counter's field name, such as "symbol_errors". */
const char *ibs_counter_field_name(enum ibs_counter counter);

/*
 * Fills in @record with the names, link and counters of the local port @hca or,
 * if that is NULL, of the cabled @port of the report's fabric.
 */
void ibs_port_describe(struct ibs_record *record,
		       const struct ibs_report *report,
		       const struct ibs_hca *hca, uint32_t port);

/* The nodes that an operator means */

/* From the weakest. Only the nodes that fit best are meant. */
enum ibs_node_fit {
	IBS_FITS_NOT,
	IBS_FITS_PART,	/* of its name */
	IBS_FITS_WHOLE, /* as a line of a mute file would */
};

/* Any @text makes one. NULL if memory is short. */
struct ibs_node_pattern *ibs_node_pattern_create(const char *text);
void ibs_node_pattern_destroy(struct ibs_node_pattern *self);

enum ibs_node_fit ibs_node_pattern_fit(const struct ibs_node_pattern *self,
				       uint64_t guid, unsigned type,
				       const char *name);

/*
 * Sets @chosen, by node, for the chips of the one switch or the cards of the
 * one host that @text means. Fails if it means none, or several.
 */
int ibs_machine_find(const struct ibs_fabric *fabric, const char *text,
		     bool *chosen, struct ibs_error *err);

/* Words that @text means no node. */
int ibs_fail_no_node(const char *text, struct ibs_error *err);

/* The switch graph */

/* A fabric's switches, numbered from 0, with parallel links merged. */
struct ibs_switches {
	uint32_t count;
	const uint32_t *node;	   /* each switch's index in the graph */
	const uint32_t *switch_of; /* by node; IBS_NONE unless it is a switch */
	/* The neighbours of switch s are from first[s] up to first[s + 1]. */
	const uint32_t *first, *neighbours;
	const uint32_t
		*hops; /* to the nearest switch with hosts, or IBS_NONE */
};

/* NULL if memory is short. */
struct ibs_switches *ibs_switches_create(const struct ibs_fabric *fabric);
void ibs_switches_destroy(struct ibs_switches *switches);

/* Differences between two fabrics */

enum ibs_side {
	IBS_OLD,
	IBS_NEW,
};

struct ibs_change {
	const char *kind; /* such as "link_moved" */
	bool of_link;
	uint32_t at[2]; /* by side: the port or the node, or IBS_NONE */
};

/* Reports each change to @visit. Returns 0 or -ENOMEM. */
int ibs_fabric_diff(const struct ibs_fabric *old, const struct ibs_fabric *new,
		    void (*visit)(void *context,
				  const struct ibs_change *change),
		    void *context);

/* The verdict */

/*
 * Sums up a sweep that returned @rc. @report is NULL if there was none. On
 * entry @reason holds the error for @rc; on return, what the findings do not
 * say, or "".
 */
enum ibs_status ibs_verdict(const struct ibs_report *report, int rc,
			    struct ibs_error *reason);

/*
 * Returns 0 unless the discovery of @fabric lacks something other than the
 * nodes that are certainly silent: -EAGAIN if loss may be why, otherwise -EIO.
 */
int ibs_discovery_check(const struct ibs_fabric *fabric, struct ibs_error *err);

/* The share of MADs that is lost, if that is worth telling; otherwise 0. */
double ibs_mad_loss(const struct ibs_fabric *fabric);

/* Words that loss, with its remedy. */
void ibs_mad_loss_describe(const struct ibs_fabric *fabric,
			   struct ibs_error *text);

/*
 * Whether a check that has swept @sweeps times should go on: a stall has yet to
 * last, or loss has kept it from reading something. This turns false by itself.
 */
bool ibs_check_is_unfinished(const struct ibs_report *report, int sweeps);

/*
 * Whether @sweeps sweeps would have shown congestion anywhere in the fabric of
 * @report. If not, @why says where they could not, and what to do.
 */
bool ibs_congestion_was_checked(const struct ibs_report *report, int sweeps,
				struct ibs_error *why);

/*
 * Sets @note if @report lacks a state that --state-dir should have given it, or
 * if the folder suggests a wrong option; otherwise to "".
 */
void ibs_state_note(const struct ibs_report *report, struct ibs_error *note);

/* The work list */

/* One job for a technician: a cable, two that are swapped, or a device. */
struct ibs_task {
	const char *action; /* such as "swap" */
	/* Of the finding that decides what is done. */
	enum ibs_kind kind;
	enum ibs_severity severity;
	/* Both ends; for a move, the second is the plug to pull. */
	struct ibs_place ends[2];
	/* Where that goes, and the far end of a cable that is there now. */
	struct ibs_place to[2];
	const char *serial, *to_serial; /* of those two plugs, or NULL */
	char instruction[IBS_MESSAGE_SIZE];
};

/* What it asks of a technician, such as "reseat"; NULL for nothing. */
const char *ibs_finding_action(const struct ibs_finding *finding);

/* Hands each task to @visit: recabling, then the worst. Returns 0 or -ENOMEM.
 */
int ibs_work_list(const struct ibs_report *report,
		  void (*visit)(void *context, const struct ibs_task *task),
		  void *context);

/* Cables and sensors */

/*
 * How much of one look at all that --health reads is done, from 0. It is 1 when
 * more sweeps would bring nothing new.
 */
double ibs_health_progress(const struct ibs_report *report);

/* Whether any port of its fabric was. @note says what was not, or is "". */
bool ibs_health_was_read(const struct ibs_report *report,
			 struct ibs_error *note);

/* The highest of the bit error rates at @port, as a share of its limit; or 0.
 */
double ibs_ber_nearness(const struct ibs_report *report, uint32_t port);

/* Lists the fields of ib_cable and ib_phy, from 0; NULL after the last. */
const struct ibs_field *ibs_cable_field(unsigned index);

/* Fills in @record with the fields of ib_cable and ib_phy that @port has. */
void ibs_cable_describe(struct ibs_record *record,
			const struct ibs_report *report, uint32_t port);

/* Routes */

/* Whether --routes has yet to give a verdict. This turns false by itself. */
bool ibs_routes_are_unfinished(const struct ibs_report *report);

/* How much of the tables has been read, from 0 to 1. */
double ibs_routes_progress(const struct ibs_fabric *fabric);

/* True without --routes. Otherwise @why says what was not, and what to do. */
bool ibs_routes_were_checked(const struct ibs_report *report,
			     struct ibs_error *why);

/* The active findings of the kinds that --routes raises. */
struct ibs_finding_counts ibs_count_route_findings(
	const struct ibs_report *report);

/* As ibs_verdict(), of the routes alone. */
enum ibs_status ibs_routes_verdict(const struct ibs_report *report, int rc,
				   struct ibs_error *reason);

/* The path between two ports */

struct ibs_path_end {
	uint64_t guid;
	uint8_t port;
	uint16_t lid;
};

/* @text is a name, a GUID or a LID. After a node, ":PORT" chooses its port. */
int ibs_path_end_find(const struct ibs_fabric *fabric, const char *text,
		      struct ibs_path_end *end, struct ibs_error *err);

/* Zero it, make the errand the options' one_route, and then set the ends. */
struct ibs_path_query {
	struct ibs_path_end from, to;
	struct ibs_route_errand errand;
	int64_t broken_ns;
};

/* Whether it takes another sweep, after @sweeps. This turns false by itself. */
bool ibs_path_is_unfinished(struct ibs_path_query *query,
			    const struct ibs_report *report, int sweeps);

struct ibs_path_link {
	uint32_t port; /* that sends */
	unsigned hop;  /* from 1; adaptive paths have several links in one */
};

struct ibs_path_links {
	struct ibs_path_link *items;
	uint32_t count, capacity;
	unsigned hops;
	enum ibs_status status;
	struct ibs_error trouble; /* why it does not arrive */
};

/* By the model of --paths. The caller frees the items, also after an error. */
int ibs_path_list(const struct ibs_report *report,
		  const struct ibs_path_query *query,
		  struct ibs_path_links *path, struct ibs_error *err);

/* Some hosts, and the paths among them */

struct ibs_scope {
	/* With only the findings and the ports that bear on them. */
	struct ibs_report report;
	uint32_t hosts, links;
	bool by_tables;		/* static paths; if not, any shortest one */
	struct ibs_error doubt; /* why hosts or paths are lacking, or "" */
	struct ibs_error note;	/* a remark that changes no verdict, or "" */

	/* What the report points to, so a scope cannot be moved. */
	bool *marks;
	struct ibs_fabric fabric;
	struct ibs_routes routes;
};

/* Tests a host list that is meant for ibs_scope_open(). */
int ibs_scope_check_nodes(const char *nodes, struct ibs_error *err);

/*
 * Narrows @report to the hosts of @job, for which it must have a schedule, or
 * else to the host list @nodes. Returns 0 or -ENOMEM; close @scope either way.
 */
int ibs_scope_open(struct ibs_scope *scope, const struct ibs_report *report,
		   const char *nodes, const char *job);

/* As ibs_verdict(). */
enum ibs_status ibs_scope_verdict(const struct ibs_scope *scope, int rc,
				  struct ibs_error *reason);

/* Accepts one that is all zero. */
void ibs_scope_close(struct ibs_scope *scope);

/* As ibs_walk(), for a report that may be that of a scope. */
int ibs_walk_report(const struct ibs_report *report, ibs_visitor *visit,
		    void *context);

/*
 * Writes Slurm's topology.conf for a live or a saved fabric, or nothing on
 * failure. Counts the cards that it leaves out for being *@nameless.
 */
int ibs_slurm_tree_write(FILE *to, const struct ibs_fabric *fabric,
			 uint32_t *nameless, struct ibs_error *err);

/* The doctor's checks */

/* Receives the result of each step. @text is printable UTF-8. */
struct ibs_doctor {
	void (*tell)(void *context, const char *step, enum ibs_status status,
		     const char *text);
	void *context;
};

/*
 * Tries the state folder and the mute file, if @options name them, and writes
 * nothing. Returns whether a sweep is worth trying.
 */
bool ibs_doctor_try_files(const struct ibs_doctor *doctor,
			  const struct ibs_options *options);

/* Says nothing unless SELinux confines a collectd that has the plugin. */
void ibs_doctor_try_selinux(const struct ibs_doctor *doctor,
			    const struct ibs_options *options);

/*
 * Tries what a sweep of the fabric needs on this host, and sends no MAD.
 * Returns whether a sweep is worth trying.
 */
bool ibs_doctor_try_host(const struct ibs_doctor *doctor,
			 const struct ibs_options *options);

/* Whether to sweep again, after @sweeps, for the latency helper to speak. */
bool ibs_doctor_wants_more(const struct ibs_report *report, int sweeps);

/*
 * Examines a sweep; @failure is its error, or NULL. Returns whether collection
 * works.
 */
bool ibs_doctor_examine(const struct ibs_doctor *doctor,
			const struct ibs_report *report,
			const struct ibs_error *failure);

/* The survey */

/*
 * Makes the first sweep with @options fill @survey, which is all zero. They
 * must be a shallow copy, as pointers in them are replaced.
 */
void ibs_survey_begin(struct ibs_survey *survey, struct ibs_options *options);

/* Completes it from the @fabric of that sweep. */
void ibs_survey_end(struct ibs_survey *survey, const struct ibs_fabric *fabric);

#endif
