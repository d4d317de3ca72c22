/* A failure is a negative errno and a message for the operator. */
#ifndef IBS_ERROR_H
#define IBS_ERROR_H

#include <errno.h>

#include "base/util.h"

struct ibs_error {
	char text[512];
};

/* Replaces the text of @err, which may be NULL and may be an argument. */
void ibs_error_set(struct ibs_error *err, const char *format, ...)
	IBS_PRINTF(2, 3);

/* The same, followed by ": " and what errno @code means. Returns -@code. */
int ibs_fail_errno(struct ibs_error *err, int code, const char *format, ...)
	IBS_PRINTF(3, 4);

/* Sets @err to the cause and its remedy, and gives -@code. */
#define ibs_fail(err, code, ...) (ibs_error_set(err, __VA_ARGS__), -(code))

#define ibs_fail_memory(err) ibs_fail(err, ENOMEM, "out of memory")

#endif
