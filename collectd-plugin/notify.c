#include "notify.h"

#include "names.h"

/* A message ends with the remedy, so a long one is cut in the middle. */
static void shorten(char to[NOTIF_MAX_MSG_LEN], const char *message)
{
	static const char gap[] = " ... ";
	const size_t room = NOTIF_MAX_MSG_LEN - sizeof(gap);
	size_t length = strlen(message);

	if (length < NOTIF_MAX_MSG_LEN) {
		memcpy(to, message, length + 1);
		return;
	}

	const char *blank = memrchr(message, ' ', room * 2 / 3);
	int head = blank ? (int)(blank - message) : 0;

	blank = strchr(message + length - (room - (size_t)head), ' ');
	snprintf(to, NOTIF_MAX_MSG_LEN, "%.*s%s%s", head, message, gap,
		 blank ? blank + 1 : "");
}

static int severity_of(const struct ibs_record *event)
{
	const char *severity = event->tags[IBS_TAG_SEVERITY];

	if (!strcmp(event->tags[IBS_TAG_ACTION], "cleared") ||
	    !strcmp(severity, ibs_severity_name(IBS_INFO)))
		return NOTIF_OKAY;
	return strcmp(severity, ibs_severity_name(IBS_WARNING)) != 0 ?
		       NOTIF_FAILURE :
		       NOTIF_WARNING;
}

void ibs_notify(const struct ibs_record *event, const struct ibs_label *label)
{
	const struct ibs_value *message = ibs_record_find(event, "message");
	const char *kind = event->tags[IBS_TAG_KIND];
	notification_t note = {
		.severity = severity_of(event),
		.time = ibs_cdtime(event->time_ns),
	};

	/* Raised and cleared share a name, by which receivers pair them. */
	ibs_name_host(note.host, event);
	ibs_name_join(note.plugin, event->def->name, "");
	ibs_name_instance(note.plugin_instance, event, label, false);
	ibs_name_join(note.type, kind, "");
	shorten(note.message, message ? message->text : kind);

	for (int tag = 0; tag < IBS_TAG_COUNT; tag++)
		if (event->tags[tag])
			plugin_notification_meta_add_string(
				&note, ibs_tag_defs[tag].name,
				event->tags[tag]);
	if (message)
		plugin_notification_meta_add_string(&note, "message",
						    message->text);
	plugin_dispatch_notification(&note);
	if (note.meta)
		plugin_notification_meta_free(note.meta);
}
