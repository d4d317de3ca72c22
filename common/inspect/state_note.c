/* Says when a command lacks the state that it was asked to use. */
#include "inspect.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "source/files/state_dir.h"

#define MAX_NAMED 3

static bool is_named(const struct ibs_options *options, bool local,
		     bool of_command, const char *name)
{
	struct ibs_state_file file;

	return ibs_has_source(options, local) &&
	       !ibs_state_file_init(&file, options, local, of_command, NULL) &&
	       !strcmp(strrchr(file.path, '/') + 1, name);
}

static bool is_of_this_run(const struct ibs_options *options, const char *name)
{
	for (int local = 0; local < 2; local++)
		if (is_named(options, local, false, name) ||
		    is_named(options, local, true, name))
			return true;
	return false;
}

static bool lacks_agents_file(const struct ibs_options *options, bool local)
{
	struct ibs_state_file file;

	return ibs_has_source(options, local) &&
	       !ibs_state_file_init(&file, options, local, false, NULL) &&
	       !ibs_state_file_time(&file);
}

/* Returns how many files that other options would use match @pattern. */
static unsigned list_others(const struct ibs_options *options,
			    const char *pattern, struct ibs_error *list)
{
	struct dirent **entries = NULL;
	int count = scandir(options->state_dir, &entries, NULL, alphasort);
	unsigned others = 0;

	*list->text = '\0';
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!fnmatch(pattern, name, 0) &&
		    !is_of_this_run(options, name) && ++others <= MAX_NAMED)
			ibs_error_set(list, "%s%s%s", list->text,
				      others > 1 ? ", " : "", name);
		free(entries[i]);
	}
	free(entries);
	if (others > MAX_NAMED)
		ibs_error_set(list, "%s and %u more", list->text,
			      others - MAX_NAMED);
	return others;
}

void ibs_state_note(const struct ibs_report *report, struct ibs_error *note)
{
	const struct ibs_options *options = report->options;
	bool no_fabric =
		ibs_has_source(options, false) && !report->fabric_restored;
	bool no_host = ibs_has_source(options, true) && !report->host_restored;
	struct ibs_error others;

	*note->text = '\0';
	if (!options->state_dir)
		return;
	if (no_fabric || no_host)
		ibs_error_set(note,
			      "No state%s was read from %s, so a link that was "
			      "already down may go unnoticed.",
			      report->fabric_restored ? " of the host" :
			      report->host_restored   ? " of the fabric" :
							"",
			      options->state_dir);

	/* From the second run, its own file would hide a wrong --fabric. */
	bool may_be_misnamed = lacks_agents_file(options, false) ||
			       (no_host && lacks_agents_file(options, true));

	if (may_be_misnamed &&
	    list_others(options, *note->text ? "*.state" : "fabric-*.state",
			&others))
		ibs_error_set(note,
			      "%s%sThe state folder has no agent's file for "
			      "this --fabric and --source, but it has %s.",
			      note->text, *note->text ? " " : "", others.text);
}
