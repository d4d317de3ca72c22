/*
 * Tables that pair the keys of a line with the members of a struct, so that one
 * row both saves and restores a member. A member that is all zero has no key.
 */
#ifndef IBS_STATE_MEMBER_H
#define IBS_STATE_MEMBER_H

#include "state/reader.h"
#include "state/writer.h"

struct ibs_member;

struct ibs_codec {
	void (*save)(struct ibs_state_writer *writer,
		     const struct ibs_member *member, const void *from);
	/* Returns where it stopped in the value @at. */
	const char *(*restore)(struct ibs_state_reader *reader,
			       const struct ibs_member *member, void *to,
			       const char *at);
};

/* A table ends with a row that has no key. Keys are never renamed. */
struct ibs_member {
	const char *key;
	const struct ibs_codec *codec;
	uint16_t offset, size;
	uint32_t detail; /* of a number, its limit if it has one */
};

extern const struct ibs_codec ibs_number_codec, ibs_signed_codec,
	ibs_guid_codec, ibs_time_codec, ibs_real_codec, ibs_text_codec,
	ibs_bytes_codec;

/* The table's file defines OWNER as the struct. */
#define IBS_MEMBER(key, codec, member, detail)               \
	{                                                    \
		key, &(codec), offsetof(OWNER, member),      \
			sizeof(((OWNER *)0)->member), detail \
	}

#define IBS_NUMBER(key, member) IBS_MEMBER(key, ibs_number_codec, member, 0)
#define IBS_UP_TO(key, member, limit) \
	IBS_MEMBER(key, ibs_number_codec, member, limit)
#define IBS_FLAG(key, member) IBS_UP_TO(key, member, 1)
#define IBS_SIGNED(key, member) IBS_MEMBER(key, ibs_signed_codec, member, 0)
#define IBS_GUID(key, member) IBS_MEMBER(key, ibs_guid_codec, member, 0)
#define IBS_TIME(key, member) IBS_MEMBER(key, ibs_time_codec, member, 0)
#define IBS_FLOAT(key, member) IBS_MEMBER(key, ibs_real_codec, member, 0)
#define IBS_STRING(key, member) IBS_MEMBER(key, ibs_text_codec, member, 0)
/* A file's name, which is not cleaned. */
#define IBS_BYTES(key, member) IBS_MEMBER(key, ibs_bytes_codec, member, 0)

/* Adds the members of @owner to the current line. */
void ibs_members_save(struct ibs_state_writer *writer,
		      const struct ibs_member *table, const void *owner);

/* The same on a new line for @record. */
void ibs_line_save(struct ibs_state_writer *writer, const char *record,
		   const struct ibs_member *table, const void *owner);

/* Sets each member, to zero if the current line lacks its key. */
void ibs_members_restore(struct ibs_state_reader *reader,
			 const struct ibs_member *table, void *owner);

#endif
