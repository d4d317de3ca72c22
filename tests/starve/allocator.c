#include "allocator.h"

#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/util.h"

/* These run before a sanitizer is ready, and libraries must see them. */
#define BARE __attribute__((no_sanitize("address", "undefined")))
#define PUBLIC __attribute__((visibility("default"))) BARE

void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t size);
__attribute__((weak)) void __interceptor_free(void *block);

_Thread_local struct allocator allocator;

static struct origin {
	void *block, *frames[12];
	int depth;
} failure, blocks[4096];

void allocator_watch(unsigned long fail_at, bool fail_after)
{
	/* The first backtrace loads a library, and allocates. */
	backtrace(failure.frames, 1);
	failure.depth = 0;
	allocator = (struct allocator){ true, 0, fail_at, fail_after };
}

void allocator_show(void)
{
	fputs("failed at:\n", stderr);
	backtrace_symbols_fd(failure.frames, failure.depth, STDERR_FILENO);
	if (!allocator.live)
		return;
	fputs("a live block is from:\n", stderr);
	backtrace_symbols_fd(blocks->frames, blocks->depth, STDERR_FILENO);
}

BARE static void note(struct origin *origin, void *block)
{
	origin->block = block;
	origin->depth =
		backtrace(origin->frames, IBS_ARRAY_SIZE(origin->frames));
}

BARE static void forget(const void *block)
{
	for (unsigned i = allocator.live; block && i--;)
		if (blocks[i].block == block) {
			blocks[i] = blocks[--allocator.live];
			return;
		}
}

BARE static void *resize(void *old, size_t size)
{
	struct allocator *a = &allocator;

	a->calls += a->watching;
	if (a->watching && a->fail_at &&
	    (a->fail_after ? a->calls >= a->fail_at : a->calls == a->fail_at)) {
		if (a->calls == a->fail_at)
			note(&failure, NULL);
		errno = ENOMEM;
		return NULL;
	}
	forget(old);

	void *block = __interceptor_realloc ? __interceptor_realloc(old, size) :
					      __libc_realloc(old, size);

	if (block && a->watching) {
		if (a->live == IBS_ARRAY_SIZE(blocks))
			abort();
		note(&blocks[a->live++], block);
	}
	return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

PUBLIC void *malloc(size_t size)
{
	return resize(NULL, size);
}

PUBLIC void *realloc(void *block, size_t size)
{
	return resize(block, size);
}

PUBLIC void *reallocarray(void *block, size_t count, size_t size)
{
	return __builtin_mul_overflow(count, size, &size) ? NULL :
							    resize(block, size);
}

PUBLIC void *calloc(size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size))
		return NULL;

	volatile char *block = resize(NULL, size);

	for (size_t i = 0; block && i < size; i++)
		block[i] = 0;
	return (void *)block;
}

PUBLIC void free(void *block)
{
	forget(block);
	if (__interceptor_free)
		__interceptor_free(block);
	else
		__libc_free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/*
 * LeakSanitizer passes over what the dynamic loader keeps, but knows it only as
 * the direct caller of malloc(), which is now this file.
 */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

__attribute__((visibility("default"))) const char *__lsan_default_suppressions(
	void)
{
	return "leak:ld-linux";
}
#endif
