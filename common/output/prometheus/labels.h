/*
 * Labels as text: a="1",b="2". Line protocol reads the same as string fields,
 * which keep a backslash where its tags do not.
 */
#ifndef IBS_PROMETHEUS_LABELS_H
#define IBS_PROMETHEUS_LABELS_H

#include "output/record.h"

/* Several times what the longest record needs. */
#define IBS_LABELS_SIZE 8192

struct ibs_labels {
	char text[IBS_LABELS_SIZE];
	/* Of the tags; and with the text fields, which follow them. */
	uint32_t tags_length, length;
};

/* A label that does not fit is left out. */
void ibs_labels_of(struct ibs_labels *labels, const struct ibs_record *record);

/*
 * What a record is about. For a node or port of the fabric that is its GUID and
 * number, whatever it is called or cabled to.
 */
uint64_t ibs_subject_key(const struct ibs_record *record);

/* A hash of the text fields that is blind to the figures in a message. */
uint64_t ibs_wording_key(const struct ibs_record *record);

#endif
