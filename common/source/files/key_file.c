#include "source/files/key_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "source/files/text_file.h"

/* One more than a line of keys has, to recognise guid2lid. */
#define MAX_WORDS 3
#define GUID_DIGITS 16

static const struct kind {
	const char *name, *setting, *short_setting, *per_port_file;
} kinds[] = {
	[IBS_M_KEY] = { "M_Key", "m_key", "mkey", "guid2mkey" },
	[IBS_VS_KEY] = { "VS_Key", "vs_key", "vskey", "guid2vskey" },
};

struct reader {
	const struct kind *kind;
	struct ibs_lines lines;
	struct ibs_keys keys;
	struct ibs_error *err;
	/* The numbers of such lines, or 0. A stray one has neither form. */
	unsigned common_line, port_line, stray_line;
	size_t key_length; /* on the last port's line */
};

#define fail_here(self, ...)                                              \
	ibs_lines_fail(&(self)->lines, (self)->lines.number, (self)->err, \
		       __VA_ARGS__)

static unsigned split(char *line, const char *words[MAX_WORDS])
{
	unsigned count = 0;
	char *rest;

	line[strcspn(line, "#")] = '\0';
	for (char *word = strtok_r(line, " =", &rest);
	     word && count < MAX_WORDS; word = strtok_r(NULL, " =", &rest))
		words[count++] = word;
	return count;
}

/* Stricter than a key, so that no words of a note pass for one. */
static bool is_guid(const char *text, uint64_t *guid)
{
	return !ibs_text_parse_guid(text, guid) &&
	       (!strncasecmp(text, "0x", 2) || strlen(text) == GUID_DIGITS);
}

/* OpenSM would read such digits as a decimal number. */
static int check_base(struct reader *self, const char *text, uint64_t key)
{
	if (key > 9 && !text[strspn(text, "0123456789")])
		return fail_here(self,
				 "the %s could be decimal or hexadecimal: "
				 "write it with 0x",
				 self->kind->name);
	return 0;
}

static int take_common(struct reader *self, const char *text, uint64_t key)
{
	if (check_base(self, text, key))
		return -EINVAL;
	if (self->port_line)
		return fail_here(self,
				 "a number alone, though line %u has a port's "
				 "%s: give each line a GUID and a key",
				 self->port_line, self->kind->name);
	if (self->common_line && key != self->keys.common)
		return fail_here(self,
				 "a second %s, after that of line %u: keep one",
				 self->kind->name, self->common_line);
	self->keys.common = key;
	self->common_line = self->lines.number;
	return 0;
}

static int take_port(struct reader *self, uint64_t guid, const char *text,
		     uint64_t key)
{
	if (check_base(self, text, key))
		return -EINVAL;
	if (self->common_line)
		return fail_here(self,
				 "a port's %s, though line %u has one for all "
				 "ports: keep one form",
				 self->kind->name, self->common_line);
	/* Half a key would be a wrong one, which the port reports. */
	if (!self->lines.ended && self->key_length == IBS_GUID_TEXT_SIZE - 1 &&
	    strlen(text) < GUID_DIGITS + (strncasecmp(text, "0x", 2) ? 0U : 2U))
		return fail_here(self, "the file seems cut short in a key: "
				       "copy it again, or end the line");
	self->key_length = strlen(text);
	self->port_line = self->lines.number;

	/* OpenSM drops the GUID 0 too. */
	int rc = guid ? ibs_keys_add(&self->keys, guid, key) : 0;

	if (rc == -EEXIST)
		return fail_here(self,
				 "an earlier line gives this port another %s: "
				 "keep one",
				 self->kind->name);
	if (self->keys.count > IBS_MAX_KEYED_PORTS)
		return fail_here(self,
				 "more than %d ports, which no subnet has: "
				 "remove those that have gone",
				 IBS_MAX_KEYED_PORTS);
	return rc ? ibs_fail_memory(self->err) : 0;
}

static int take_line(struct reader *self)
{
	const char *words[MAX_WORDS];
	unsigned count = split(self->lines.text, words);
	uint64_t guid, key, last_lid;

	if (!count)
		return 0;

	const char *text = words[count > 1];

	if (!ibs_text_parse_guid(text, &key)) {
		if (count == 1 || !strcasecmp(words[0], self->kind->setting) ||
		    !strcasecmp(words[0], self->kind->short_setting))
			return take_common(self, text, key);
		if (count == 2 && is_guid(words[0], &guid))
			return take_port(self, guid, text, key);
		if (count == 3 && is_guid(words[0], &guid) &&
		    !ibs_text_parse_guid(words[2], &last_lid))
			return fail_here(self,
					 "three numbers, as in guid2lid, which "
					 "holds no keys: give %s",
					 self->kind->per_port_file);
	}
	if (!self->stray_line)
		self->stray_line = self->lines.number;
	return 0;
}

static int parse(struct reader *self)
{
	int rc;

	while ((rc = ibs_lines_next(&self->lines, self->err)) > 0) {
		rc = take_line(self);
		if (rc)
			return rc;
	}
	if (rc || self->common_line)
		return rc;
	if (!self->keys.count)
		return ibs_fail(self->err, EINVAL,
				"%s holds no %s: write it on a line of its "
				"own, as 0x and up to 16 digits, or give the "
				"subnet manager's %s",
				self->lines.name, self->kind->name,
				self->kind->per_port_file);
	/* opensm.conf has other lines, but here one would be a lost key. */
	if (self->stray_line)
		return ibs_lines_fail(&self->lines, self->stray_line, self->err,
				      "this is not a port GUID and its %s: "
				      "write each as 0x and up to 16 digits, "
				      "or begin the line with #",
				      self->kind->name);
	return 0;
}

/* Such a subnet manager gives the same key to a port that is not listed yet. */
static void make_common_if_equal(struct ibs_keys *keys)
{
	if (!keys->count)
		return;

	uint64_t key = keys->listed[0].key;

	for (uint32_t i = 1; i < keys->count; i++)
		if (keys->listed[i].key != key)
			return;
	ibs_keys_release(keys);
	keys->common = key;
}

int ibs_key_file_load(const char *path, enum ibs_key_kind kind,
		      struct ibs_keys *keys, struct ibs_error *err)
{
	struct reader self = { .kind = &kinds[kind], .err = err };
	struct ibs_file file;
	uint64_t number;
	int rc = ibs_file_load(path, &file, err);

	if (rc == -ENOENT && is_guid(path, &number))
		return ibs_fail(err, ENOENT,
				"the %s was given in place of a file's name: "
				"write it in a file, and give that",
				self.kind->name);
	if (!rc)
		rc = ibs_lines_begin(&self.lines, path, file.bytes, file.size,
				     err);
	if (!rc) {
		rc = parse(&self);
		ibs_lines_end(&self.lines);
	}
	free(file.bytes);
	if (rc) {
		ibs_keys_release(&self.keys);
		return rc;
	}
	if (kind == IBS_M_KEY)
		make_common_if_equal(&self.keys);
	*keys = self.keys;
	return 0;
}
