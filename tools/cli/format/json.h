/* JSON on standard output, one document a line. What is unknown is left out. */
#ifndef IBS_JSON_H
#define IBS_JSON_H

#include "ibsweep.h"

/* Zero-initialise. In an array, and at the top, @key is NULL. */
struct ibs_json {
	unsigned depth;
	bool comma;
};

/* @bracket is '{' or '[', and then its mate. */
void ibs_json_open(struct ibs_json *json, const char *key, char bracket);
void ibs_json_close(struct ibs_json *json, char bracket);

/* These leave out NULL, "" and NAN. */
void ibs_json_text(struct ibs_json *json, const char *key, const char *text);
void ibs_json_real(struct ibs_json *json, const char *key, double value);

void ibs_json_integer(struct ibs_json *json, const char *key, int64_t value);
void ibs_json_guid(struct ibs_json *json, const char *key, uint64_t guid);

/* The tags and values of @record, as members of the open object. */
void ibs_json_record(struct ibs_json *json, const struct ibs_record *record);

#endif
