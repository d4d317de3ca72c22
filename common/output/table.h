/* Lists the records, and the functions of the record files that fill them. */
#ifndef IBS_OUTPUT_TABLE_H
#define IBS_OUTPUT_TABLE_H

#include "output/emit.h"

/* In the manual's order. */
#define IBS_RECORDS(ROW)        \
	ROW(ibs_port_record)    \
	ROW(ibs_link_record)    \
	ROW(ibs_node_record)    \
	ROW(ibs_phy_record)     \
	ROW(ibs_cable_record)   \
	ROW(ibs_device_record)  \
	ROW(ibs_sm_record)      \
	ROW(ibs_tier_record)    \
	ROW(ibs_fabric_record)  \
	ROW(ibs_routes_record)  \
	ROW(ibs_job_record)     \
	ROW(ibs_hca_record)     \
	ROW(ibs_hca_hw_record)  \
	ROW(ibs_latency_record) \
	ROW(ibs_stock_record)   \
	ROW(ibs_finding_record) \
	ROW(ibs_event_record)   \
	ROW(ibs_alarm_record)   \
	ROW(ibs_collector_record)

/*
 * In the order of output. Findings come first, so that a slow or lossy route
 * delays them least. Each function does nothing if its source is absent.
 */
#define IBS_WALKS(ROW)         \
	ROW(ibs_walk_findings) \
	ROW(ibs_walk_host)     \
	ROW(ibs_walk_latency)  \
	ROW(ibs_walk_fabric)   \
	ROW(ibs_walk_links)    \
	ROW(ibs_walk_routes)   \
	ROW(ibs_walk_jobs)     \
	ROW(ibs_walk_ports)    \
	ROW(ibs_walk_cables)   \
	ROW(ibs_walk_devices)  \
	ROW(ibs_walk_collector)

#define IBS_DECLARE_RECORD(name) extern const struct ibs_record_def name;
#define IBS_DECLARE_WALK(name) int name(struct ibs_walk *walk);

IBS_RECORDS(IBS_DECLARE_RECORD)
IBS_WALKS(IBS_DECLARE_WALK)

/* Visits every record of @report; ib_collector comes last. */
int ibs_report_walk(const struct ibs_report *report, ibs_visitor *visit,
		    void *context);

#endif
