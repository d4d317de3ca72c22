#include "source/sysfs/counters.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "source/sysfs/value.h"

#define MAX_REFUSALS 7 /* and so a try in every 32nd sweep */
#define DATA_COUNTERS (IBS_TRAFFIC_COUNTERS & ~IBS_CAST_COUNTERS)

/* Older vendor stacks keep the 64-bit counters in a folder of their own. */
static const char *const ext_files[IBS_COUNTER_COUNT] = {
	[IBS_XMIT_DATA] = "port_xmit_data_64",
	[IBS_RCV_DATA] = "port_rcv_data_64",
	[IBS_XMIT_PACKETS] = "port_xmit_packets_64",
	[IBS_RCV_PACKETS] = "port_rcv_packets_64",
	[IBS_XMIT_UNICAST] = "port_unicast_xmit_packets",
	[IBS_RCV_UNICAST] = "port_unicast_rcv_packets",
	[IBS_XMIT_MULTICAST] = "port_multicast_xmit_packets",
	[IBS_RCV_MULTICAST] = "port_multicast_rcv_packets",
};

struct pass {
	const struct ibs_context *context;
	struct ibs_counter_folder *folder;
	const char *label;
	struct ibs_sysfs_notes *notes;
	int rc;
};

static enum ibs_file_role role_of(const char *file)
{
	if (!strcmp(file, "lifespan"))
		return IBS_ROLE_SETTING;
	/* bnxt_re counts live objects, and their peaks, among its counters. */
	if (!strncmp(file, "active_", 7) || !strncmp(file, "watermark_", 10) ||
	    !strcmp(file, "db_fifo_register"))
		return IBS_ROLE_GAUGE;
	return IBS_ROLE_COUNTER;
}

/* A field that has the name of a tag, or of the time, spoils a whole point. */
static void name_field(const struct ibs_counter_folder *folder,
		       struct ibs_counter_file *entry)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789_"
				      "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	static const char *const reserved[] = { "time", "device", "port",
						"host" };
	char *name = entry->name;

	memcpy(name, entry->file, sizeof(entry->name));
	for (char *at = name; *(at += strspn(at, allowed));)
		*at = '_';
	for (size_t i = 0; i < IBS_ARRAY_SIZE(reserved); i++)
		if (!strcmp(name, reserved[i]))
			*name = '\0';
	for (uint32_t i = 0; i < folder->count && *name; i++)
		if (!strcmp(name, folder->files[i].name))
			*name = '\0';
}

static void note_folder(struct pass *pass, const char *file, int rc)
{
	if (!pass->folder->told)
		ibs_sysfs_note(pass->notes, pass->label, file, rc, NULL);
	pass->folder->told = true;
}

static void list_file(void *context, int dir_fd, const char *file,
		      bool is_folder)
{
	struct pass *pass = context;
	struct ibs_counter_folder *folder = pass->folder;
	uint32_t at = ibs_folder_place(folder, file);
	size_t length = strlen(file);

	(void)dir_fd;
	if (is_folder)
		return;
	if (at < folder->count && !strcmp(folder->files[at].file, file)) {
		folder->files[at].listed = true;
	} else if (length >= IBS_FILE_NAME_SIZE) {
		note_folder(pass, file, -ENAMETOOLONG);
	} else if (folder->count == IBS_MAX_FOLDER_FILES) {
		note_folder(pass, "*", -E2BIG);
	} else if (ibs_array_reserve(folder->files, folder->capacity,
				     folder->count + 1)) {
		pass->rc = -ENOMEM;
	} else {
		struct ibs_counter_file entry = { .listed = true,
						  .role = role_of(file) };

		memcpy(entry.file, file, length);
		name_field(folder, &entry);
		memmove(&folder->files[at + 1], &folder->files[at],
			(folder->count++ - at) * sizeof(entry));
		folder->files[at] = entry;
	}
}

/* Lists the folder, and returns its descriptor or an error. */
static int enter(struct pass *pass, int parent_fd, const char *name)
{
	int fd = ibs_sysfs_open(parent_fd, name);
	int rc = fd < 0 ? fd : ibs_sysfs_list(fd, list_file, pass);

	pass->folder->exists = fd >= 0;
	if (rc && !ibs_sysfs_absent(rc))
		note_folder(pass, "*", rc);
	return fd;
}

/* Drivers refuse with any error. These are our own, or about the text. */
static bool is_refusal(int rc)
{
	return rc && rc != -EMFILE && rc != -ENFILE && rc != -ENODATA &&
	       rc != -EFBIG;
}

/*
 * A driver may write a line to the kernel's log for each read that it refuses.
 * So the tries come 1, 1, 2, 4 and more sweeps apart.
 */
static void back_off(struct ibs_counter_file *entry, int rc)
{
	entry->refusals =
		is_refusal(rc) ? IBS_MIN(entry->refusals + 1, MAX_REFUSALS) : 0;
	entry->rest = (1U << entry->refusals) / 4;
}

/* Some drivers refuse only while the link is down. */
static void follow_link(struct ibs_counter_folder *folder, uint8_t state)
{
	if (state == IBS_STATE_ACTIVE && folder->link_state != state)
		for (uint32_t i = 0; i < folder->count; i++)
			folder->files[i].rest = 0;
	folder->link_state = state;
}

static void read_file(struct pass *pass, int fd, struct ibs_counter_file *entry)
{
	char text[IBS_SYSFS_TEXT_SIZE];

	if (entry->rest && --entry->rest)
		return;

	int rc = *entry->name ? ibs_sysfs_read(fd, entry->file, text) :
				-ENOTUNIQ;

	back_off(entry, rc);
	entry->present = !rc && !ibs_sysfs_parse_number(text, &entry->raw);
	if (!entry->present && !entry->told) {
		ibs_sysfs_note(pass->notes, pass->label, entry->file, rc,
			       rc ? NULL : text);
		entry->told = true;
	}
}

/* Reads the files that @names gives for the @wanted counters. */
static void read_named(struct pass *pass, int fd, const char *const *names,
		       uint32_t wanted)
{
	struct ibs_counter_folder *folder = pass->folder;

	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		if (!(wanted & IBS_BIT(i)) || !names[i])
			continue;

		const struct ibs_counter_file *found =
			ibs_folder_find(folder, names[i]);

		if (found)
			read_file(pass, fd,
				  &folder->files[found - folder->files]);
		if (i == IBS_XMIT_DATA)
			folder->read_ns = ibs_time_ns(pass->context);
	}
}

static void read_rest(struct pass *pass, int fd, bool settings)
{
	for (uint32_t i = 0; i < pass->folder->count; i++) {
		struct ibs_counter_file *entry = &pass->folder->files[i];

		if (entry->listed &&
		    (settings || entry->role != IBS_ROLE_SETTING))
			read_file(pass, fd, entry);
	}
}

static bool telegraf_names(const struct ibs_options *options)
{
	return options->stock_names && !options->in_collectd;
}

static int read_driver_folder(struct pass *pass, int parent_fd)
{
	int fd = enter(pass, parent_fd, "hw_counters");

	if (fd >= 0) {
		pass->folder->read_ns = ibs_time_ns(pass->context);
		read_rest(pass, fd, telegraf_names(pass->context->options));
		ibs_sysfs_close(fd);
	}
	return pass->rc;
}

/* The counters that come from counters_ext; a failure there has no substitute.
 */
static uint32_t extended(const struct ibs_hca *hca)
{
	uint32_t found = 0;

	for (int i = 0; i < IBS_FIRST_ERROR; i++)
		if (ibs_folder_find(&hca->counters_ext, ext_files[i]))
			found |= IBS_BIT(i);
	return found;
}

/*
 * sysfs does not say how wide a counter is. The four data counters have 64
 * bits where the cast counters exist, and in some places where they do not.
 */
static void learn_widths(struct ibs_hca *hca, uint32_t from_ext)
{
	const struct ibs_reading *reading = &hca->end.reading;
	uint32_t wide = IBS_CAST_COUNTERS;

	if (ibs_folder_find(&hca->counters,
			    ibs_counter_files[IBS_XMIT_UNICAST]) &&
	    !from_ext)
		wide |= DATA_COUNTERS;
	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		uint32_t bit = IBS_BIT(i);

		if ((reading->present & ~from_ext & bit) &&
		    reading->raw[i] >> ibs_narrow_bits[i] &&
		    ibs_counter_possible(i, reading->raw[i]))
			wide |= bit & DATA_COUNTERS ? DATA_COUNTERS : bit;
	}
	hca->known_wide = (hca->known_wide | wide) & ~from_ext;
}

static void fill_reading(struct ibs_hca *hca, uint32_t wanted,
			 uint32_t from_ext, struct ibs_sysfs_notes *notes)
{
	struct ibs_reading *reading = &hca->end.reading;

	if (!hca->counters.exists && !hca->counters.told) {
		ibs_sysfs_note(notes, NULL, "counters/", -ENOENT, NULL);
		hca->counters.told = true;
	}
	for (int i = 0; i < IBS_COUNTER_COUNT; i++) {
		uint32_t bit = IBS_BIT(i);
		const struct ibs_counter_file *entry =
			from_ext & bit ? ibs_folder_find(&hca->counters_ext,
							 ext_files[i]) :
					 ibs_folder_find(&hca->counters,
							 ibs_counter_files[i]);

		if (!(wanted & bit))
			continue;
		if (entry && entry->present)
			ibs_reading_set(reading, i, entry->raw, false);
		if (!entry && hca->counters.exists &&
		    !(hca->told_counters & bit)) {
			ibs_sysfs_note(notes, "counters", ibs_counter_files[i],
				       -ENOENT, NULL);
			hca->told_counters |= bit;
		}
	}
	learn_widths(hca, from_ext);
	reading->wide = hca->known_wide | from_ext;
	reading->traffic_ns = from_ext & IBS_BIT(IBS_XMIT_DATA) ?
				      hca->counters_ext.read_ns :
				      hca->counters.read_ns;
}

/* Each file is a firmware command, so none is read that nothing will show. */
int ibs_sysfs_read_counters(struct ibs_hca *hca, int port_fd,
			    const struct ibs_context *context,
			    struct ibs_sysfs_notes *notes)
{
	const struct ibs_options *options = context->options;
	struct pass ext = { context, &hca->counters_ext, "counters_ext",
			    notes };
	struct pass plain = { context, &hca->counters, "counters", notes };
	struct pass hw = { context, &hca->hw_counters, "hw_counters", notes };
	uint32_t wanted = IBS_BIT(IBS_COUNTER_COUNT) - 1;
	int fd = enter(&ext, port_fd, ext.label);

	follow_link(ext.folder, hca->end.link.state);
	follow_link(plain.folder, hca->end.link.state);
	follow_link(hw.folder, hca->end.link.state);
	if (options->detail < IBS_DETAIL_FULL)
		wanted &= ~IBS_CAST_COUNTERS;
	if (fd >= 0) {
		read_named(&ext, fd, ext_files, wanted);
		ibs_sysfs_close(fd);
	}

	uint32_t from_ext = extended(hca);

	fd = enter(&plain, port_fd, plain.label);
	hca->counters.read_ns = ibs_time_ns(context);
	if (fd >= 0 && options->stock_names)
		read_rest(&plain, fd, true);
	else if (fd >= 0)
		read_named(&plain, fd, ibs_counter_files, wanted & ~from_ext);
	if (fd >= 0)
		ibs_sysfs_close(fd);
	hca->end.reading.errors_ns = ibs_time_ns(context);
	/* With half a listing, a counter might come from the wrong folder. */
	if (!ext.rc && !plain.rc)
		fill_reading(hca, wanted, from_ext, notes);
	if (options->detail > IBS_DETAIL_SUMMARY &&
	    (!options->stock_names || telegraf_names(options)))
		read_driver_folder(&hw, port_fd);
	return IBS_MIN(hw.rc, IBS_MIN(ext.rc, plain.rc));
}

int ibs_sysfs_read_device_counters(struct ibs_hca *hca, int device_fd,
				   const struct ibs_context *context,
				   struct ibs_sysfs_notes *notes)
{
	const struct ibs_options *options = context->options;
	struct pass pass = { context, &hca->device_counters,
			     "the device's hw_counters", notes };

	if (options->detail == IBS_DETAIL_SUMMARY || options->stock_names)
		return 0;
	return read_driver_folder(&pass, device_fd);
}

static void forget(struct ibs_counter_folder *folder)
{
	folder->exists = false;
	for (uint32_t i = 0; i < folder->count; i++)
		folder->files[i].listed = folder->files[i].present = false;
}

void ibs_sysfs_forget_counters(struct ibs_hca *hca)
{
	hca->end.reading.present = 0;
	forget(&hca->counters);
	forget(&hca->counters_ext);
	forget(&hca->hw_counters);
	forget(&hca->device_counters);
}
