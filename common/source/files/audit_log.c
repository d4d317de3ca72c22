#include "source/files/audit_log.h"

#include <stdbool.h>
#include <string.h>

#include "base/util.h"

/* The kernel's limit for a record is 8,970 bytes. */
#define LINE_SIZE 16384

static bool is_record(const char *line, const char *type)
{
	char found[32];

	return (sscanf(line, "type=%31s", found) == 1 ||
		sscanf(line, "node=%*s type=%31s", found) == 1) &&
	       !strcmp(found, type);
}

/* A start that fails is logged after the denial that made it fail. */
static bool begins_anew(const char *line)
{
	return is_record(line, "MAC_POLICY_LOAD") ||
	       is_record(line, "MAC_CONFIG_CHANGE") ||
	       (is_record(line, "SERVICE_START") &&
		strstr(line, "'unit=collectd ") && strstr(line, "res=success"));
}

/* collectd's other plugins have denials of their own. */
static bool is_ours(const char *line)
{
	static const char *const signs[] = {
		"ibsweep",     "infiniband",	  "opensm_cache_t",
		"{ setpgid }", "comm=\"squeue\"", "comm=\"sinfo\"",
	};

	for (size_t i = 0; i < IBS_ARRAY_SIZE(signs); i++)
		if (strstr(line, signs[i]))
			return true;
	return false;
}

/* @format begins with @key, and takes one text. */
#define SCAN(line, key, format, to) \
	(strstr(line, key) && sscanf(strstr(line, key), key format, to) == 1)
#define TYPE_OF_CONTEXT "%*[^: ]:%*[^: ]:%63[^: \n]"

static void take_denial(const char *line, struct ibs_denials *denials)
{
	struct ibs_denials found = { .count = denials->count + 1 };
	char domain[sizeof(found.type)];

	if (!strstr(line, " permissive=0") || !is_ours(line) ||
	    !SCAN(line, " scontext=", TYPE_OF_CONTEXT, domain) ||
	    strcmp(domain, "collectd_t") != 0 ||
	    !SCAN(line, " tcontext=", TYPE_OF_CONTEXT, found.type) ||
	    !SCAN(line, " denied ", "{ %63[^}]", found.permissions))
		return;

	char *blank = strrchr(found.permissions, ' ');

	if (blank)
		*blank = '\0';
	if (SCAN(line, " path=\"", "%127[^\"]", found.object) ||
	    SCAN(line, " name=\"", "%127[^\"]", found.object) ||
	    SCAN(line, " tclass=", "%127s", found.object))
		*denials = found;
}

struct ibs_denials ibs_audit_log_read(FILE *log)
{
	struct ibs_denials denials = { 0 };
	char line[LINE_SIZE];

	while (fgets(line, sizeof(line), log)) {
		if (begins_anew(line))
			denials = (struct ibs_denials){ 0 };
		else if (is_record(line, "AVC"))
			take_denial(line, &denials);
	}
	return denials;
}
