/* JSON on standard output, one document a line. What is unknown is left out. */
#ifndef IBS_JSON_H
#define IBS_JSON_H

#include <stdio.h>

#include "ibsweep.h"

/*
 * Writes @length bytes of @text as printable UTF-8, to go between double
 * quotes. JSON, TOML and collectd.conf escape it alike.
 */
void ibs_write_escaped(FILE *to, const char *text, size_t length);

/* Zero-initialise. In an array, and at the top, @key is NULL. */
struct ibs_json {
	unsigned depth;
	bool comma;
};

/* @bracket is '{' or '[', and then the matching one. */
void ibs_json_open(struct ibs_json *json, const char *key, char bracket);
void ibs_json_close(struct ibs_json *json, char bracket);

/* These leave out NULL, "" and NAN. Only "lines" keeps line breaks. */
void ibs_json_text(struct ibs_json *json, const char *key, const char *text);
void ibs_json_lines(struct ibs_json *json, const char *key, const char *text);
void ibs_json_real(struct ibs_json *json, const char *key, double value);

void ibs_json_integer(struct ibs_json *json, const char *key, int64_t value);
void ibs_json_guid(struct ibs_json *json, const char *key, uint64_t guid);

/* The tags and values of @record, as members of the open object. */
void ibs_json_record(struct ibs_json *json, const struct ibs_record *record);

#endif
