/*
 * A record's place in collectd's identifier, HOST/PLUGIN-INSTANCE/TYPE-NAME.
 * Each part is DATA_MAX_NAME_LEN bytes; where that is too few, names are cut
 * and GUIDs and numbers are kept.
 */
#ifndef IBS_NAMES_H
#define IBS_NAMES_H

#include "daemon.h"

/* Names the records that have neither a fabric nor a device. */
struct ibs_label {
	const char *name;   /* may be "" */
	const char *suffix; /* follows a colon, which no name has; or NULL */
};

/*
 * Writes @text, with '_' for whatever a writer might read as syntax or as a
 * path, and then @tail as it is.
 */
void ibs_name_join(char *to, const char *text, const char *tail);

/* "NAME_GUID" for a node, else the name of this host. */
void ibs_name_host(char *to, const struct ibs_record *record);

/*
 * The plugin instance, unique among the host's records of this name. It
 * includes an event's action if @with_action.
 */
void ibs_name_instance(char *to, const struct ibs_record *record,
		       const struct ibs_label *label, bool with_action);

/* "peer-NAME_GUID:PORT", for a record that has a peer. */
void ibs_name_peer(char *to, const struct ibs_record *record);

/* "KEY-TEXT" */
void ibs_name_text(char *to, const char *key, const char *text);

#endif
