/*
 * The part of doctor --survey that is about NVIDIA's registers.
 * survey_registers.c asks, and survey_register_notes.c notes what comes back.
 */
#ifndef IBS_PROBES_SURVEY_REGISTERS_H
#define IBS_PROBES_SURVEY_REGISTERS_H

#include "model/survey.h"
#include "source/mad/registers.h"

/* What later questions need of the answers so far. Zero-initialise. */
struct ibs_register_facts {
	struct ibs_device device;
	uint16_t fans;

	/* Of the port that is being asked about, whose link is up. */
	struct ibs_port_facts {
		struct ibs_mode mode;
		struct ibs_lane_map lanes;
		uint64_t bits;
		bool has_bits;
	} port;
};

/* NVIDIA's name for the register or page. */
const char *ibs_query_name(enum ibs_query query);

/* Notes the fields of @data, but no text: that may identify the device. */
void ibs_survey_note_register(struct ibs_survey_topic *topic,
			      struct ibs_register_facts *facts,
			      enum ibs_query query, const uint8_t *data);

#endif
