/* What the tests of the state folder share. */
#ifndef LOGIC_STATE_H
#define LOGIC_STATE_H

#include "findings.h"

#define FABRIC_STATE "state/fabric-default.state"
#define HOST_STATE "state/host.state"

/* Starts the core with the folder "state". A running one is first closed. */
void start_with_state(const char *options);

/* These end the core: as SIGTERM does, or with no last save. */
void stop_agent(void);
void kill_agent(void);

/* A file's text, to be freed; NULL if it is not there. */
char *read_file(const char *path);
void write_file(const char *path, const char *text, size_t length);

/* Writes @text with the right checksum in place of the one that it has. */
void write_sealed(const char *path, const char *text);

/* Adds @seconds to a time on the file's second line, such as "unix_ms". */
void move_saved_time(const char *path, const char *key, int seconds);

/* Makes the file one of an earlier boot; or one that does not tell its boot. */
void change_boot_id(const char *path);
void remove_boot_id(const char *path);

/* How many files match the shell @pattern; and the text of the only one. */
unsigned count_files(const char *pattern);
char *read_only_file(const char *pattern);

/* A faulty fabric and host, whose state has every kind of line. */
#define RICH_OPTIONS \
	"--source all --detail full --detail-sweeps 1 --trend-period 2"
void build_rich_world(void);
/* Runs the core in it, from its first start. */
void live_rich_past(void);

#endif
