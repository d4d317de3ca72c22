/* What the survey asks, and what it keeps of each answer. */
#include "source/probes/survey.h"

#include <math.h>
#include <stdio.h>

#include <infiniband/mad.h>

#include "source/mad/pma.h"
#include "source/mad/smp.h"

#define MELLANOX 0x2c9

/* In the vendor's ExtendedPortInfo, whose newer fields libibmad lacks. */
#define VENDOR_FEC_BYTE 17

/* Where the OptionMask is taken to list each attribute's counters. */
#define FIRST_RCV_OPTION 6
#define FIRST_DISCARD_OPTION 12

static unsigned get(const struct ibs_answer *answer, enum MAD_FIELDS field)
{
	return mad_get_field(answer->data, 0, field);
}

static void note_mask(const struct ibs_answer *answer, const char *key,
		      int digits, uint64_t mask)
{
	ibs_survey_note(answer->topic, key, "0x%0*llx", digits,
			(unsigned long long)mask);
}

static void note_time(const struct ibs_answer *answer, const char *key,
		      enum MAD_FIELDS field)
{
	unsigned code = get(answer, field);
	double ms = ldexp(4.096e-3, (int)code);

	ibs_survey_note(answer->topic, key, "%u = %.*g %s", code,
			ms < 1e6 ? 3 : 4, ms < 1000 ? ms : ms / 1000,
			ms < 1000 ? "ms" : "s");
}

static void read_port_info(const struct ibs_answer *answer)
{
	note_mask(answer, "capability_mask", 8, get(answer, IB_PORT_CAPMASK_F));
	note_mask(answer, "capability_mask2", 4,
		  get(answer, IB_PORT_CAPMASK2_F));
	note_time(answer, "response_time", IB_PORT_RESP_TIME_VAL_F);
	note_time(answer, "subnet_timeout", IB_PORT_SUBN_TIMEOUT_F);
}

static void read_class_port_info(const struct ibs_answer *answer)
{
	ibs_pma_capabilities(answer->data, &answer->node->pma_caps);
	note_mask(answer, "capability_mask", 4, get(answer, IB_CPI_CAPMASK_F));
	note_mask(answer, "capability_mask2", 7,
		  get(answer, IB_CPI_CAPMASK2_F));
	note_time(answer, "response_time", IB_CPI_RESP_TIME_VALUE_F);
}

/* All counters are kept: the capabilities may not have arrived yet. */
static void copy_narrow(uint8_t *data, uint32_t to[IBS_COUNTER_COUNT])
{
	struct ibs_reading reading = { 0 };

	ibs_pma_narrow(data, &(struct ibs_pma_caps){ .wait = true }, &reading,
		       0);
	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		to[i] = (uint32_t)reading.raw[i];
}

static void read_before(const struct ibs_answer *answer)
{
	copy_narrow(answer->data, answer->port->before);
	answer->port->has_before = true;
}

static void read_wide(const struct ibs_answer *answer)
{
	const struct ibs_pma_caps all = { .wide_errors = true, .wait = true };
	struct ibs_reading reading = { 0 };

	ibs_pma_wide(answer->data, &all, &reading, 0);
	for (int i = 0; i < IBS_COUNTER_COUNT; i++)
		answer->port->wide[i] = reading.raw[i];
	answer->port->has_wide = true;
}

static bool has_both(const struct ibs_visit *visit)
{
	const struct ibs_survey_port *port = visit->entry;

	return port->has_before && port->has_wide;
}

static void read_after(const struct ibs_answer *answer)
{
	copy_narrow(answer->data, answer->port->after);
	answer->port->has_after = true;
}

static void read_samples_control(const struct ibs_answer *answer)
{
	struct ibs_survey_port *port = answer->port;

	port->options = mad_get_field64(answer->data, 0, IB_PSC_OPTION_MASK_F);
	port->has_options = true;
	note_mask(answer, "option_mask", 16, port->options);
	ibs_survey_note(answer->topic, "tick", "%u",
			get(answer, IB_PSC_TICK_F));
}

/* A counter that counts without its bit shows that we misread the mask. */
static void note_options(const struct ibs_answer *answer, enum MAD_FIELDS first,
			 unsigned count, unsigned first_bit)
{
	const struct ibs_survey_port *port = answer->port;

	for (unsigned i = 0; i < count && port->has_options; i++)
		if (get(answer, first + i))
			ibs_survey_note(answer->topic, "above_zero",
					"option bit %u, which is %s",
					first_bit + i,
					port->options >> (first_bit + i) & 1 ?
						"set" :
						"NOT set");
}

static void read_rcv_details(const struct ibs_answer *answer)
{
	note_options(answer, IB_PC_RCV_LOCAL_PHY_ERR_F, 6, FIRST_RCV_OPTION);
}

static void read_discard_details(const struct ibs_answer *answer)
{
	note_options(answer, IB_PC_XMT_INACT_DISC_F, 4, FIRST_DISCARD_OPTION);
}

static bool has_extension(const struct ibs_visit *visit)
{
	return visit->target->address.capabilities2 & IBS_CAP2_PORT_INFO_EXT;
}

static void read_extension(const struct ibs_answer *answer)
{
	struct ibs_survey_port *port = answer->port;

	port->fec = (uint16_t)get(answer, IB_PORT_EXT_FEC_MODE_ACTIVE_F);
	port->has_fec = true;
	note_mask(answer, "capability_mask", 8,
		  get(answer, IB_PORT_EXT_CAPMASK_F));
	ibs_survey_note(answer->topic, "fec_mode", "%u", port->fec);
}

/* Other vendors give the attribute's number a meaning of their own. */
static bool is_mellanox(const struct ibs_visit *visit)
{
	return visit->fabric->graph->nodes[visit->target->node].vendor_id ==
	       MELLANOX;
}

static void read_vendor_extension(const struct ibs_answer *answer)
{
	struct ibs_survey_port *port = answer->port;

	port->vendor_fec = answer->data[VENDOR_FEC_BYTE] >> 4;
	port->has_vendor_fec = true;
	ibs_survey_note(answer->topic, "fec_mode", "%u", port->vendor_fec);
}

static bool any_set(const uint8_t *data, unsigned from, unsigned to)
{
	while (from < to && !data[from])
		from++;
	return from < to;
}

/* The reply does not name its layout, but each leaves other bytes unused. */
static void read_fec_counters(const struct ibs_answer *answer)
{
	static const char *const layouts[] = { "cannot tell", "plain", "RS",
					       "neither" };
	const struct ibs_survey_port *port = answer->port;
	bool plain =
		any_set(answer->data, 20, 44) || any_set(answer->data, 92, 140);
	bool rs = any_set(answer->data, 140, 152);
	char standard[8] = "?", vendor[8] = "?";

	if (port->has_fec)
		snprintf(standard, sizeof(standard), "%u", port->fec);
	if (port->has_vendor_fec)
		snprintf(vendor, sizeof(vendor), "%u", port->vendor_fec);
	ibs_survey_note(answer->topic, "layout", "mode %s, vendor's %s: %s",
			standard, vendor, layouts[plain + 2 * rs]);
}

static bool is_switch(const struct ibs_visit *visit)
{
	return ibs_graph_on_switch(visit->fabric->graph, visit->port);
}

#define SMP IBS_CLASS_SMP
#define PERF IBS_CLASS_PERF
#define PORTS IBS_ASK_EACH_PORT
#define WIDELY IBS_ASK_WIDELY

const struct ibs_question ibs_questions[IBS_SURVEY_TOPICS + 1] = {
	{ "ClassPortInfo", PERF, IBS_CLASS_PORT_INFO, WIDELY,
	  read_class_port_info },
	{ "PortCounters", PERF, IBS_PORT_COUNTERS, PORTS | WIDELY,
	  read_before },
	{ "PortCountersExtended", PERF, IBS_PORT_COUNTERS_EXT, PORTS | WIDELY,
	  read_wide },
	{ "PortCounters", PERF, IBS_PORT_COUNTERS, PORTS | WIDELY, read_after,
	  has_both },
	{ "PortSamplesControl", PERF, 0x10, PORTS, read_samples_control },
	{ "PortRcvErrorDetails", PERF, 0x15, PORTS, read_rcv_details },
	{ "PortXmitDiscardDetails", PERF, 0x16, PORTS, read_discard_details },
	{ "PortVLXmitWaitCounters", PERF, 0x1c, PORTS },
	{ "PortRcvConCtrl", PERF, 0x31, PORTS },
	{ "PortXmitDataSL", PERF, 0x36, PORTS },
	{ "PortRcvDataSL", PERF, 0x37, PORTS },
	{ "PortInfo", SMP, IBS_PORT_INFO, 0, read_port_info },
	{ "PortInfoExtended", SMP, IBS_PORT_INFO_EXT, PORTS, read_extension,
	  has_extension },
	{ "MlnxExtPortInfo", SMP, IBS_VENDOR_PORT_INFO, PORTS,
	  read_vendor_extension, is_mellanox },
	{ "PortExtendedSpeedsCounters", PERF, 0x1f, PORTS, read_fec_counters },
	/* A key may protect it, and then each attempt raises a trap. */
	{ "SwitchCongestionSetting", IBS_CLASS_CONGESTION, 0x14,
	  IBS_ASK_ONE_DEVICE, NULL, is_switch },
};
