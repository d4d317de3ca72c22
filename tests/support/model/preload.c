/* The model stands where the kernel would: it takes the calls that libibumad
 * makes on sysfs and on umad devices, so the real libraries run above it. */

/* Either would turn the functions defined here into others. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "next.h"
#include "uplink.h"
#include "world.h"

#define EXPORT __attribute__((visibility("default")))
#define FIND(name) (*(void **)&functions.name = dlsym(RTLD_NEXT, #name))

#define SYSFS "/sys/class/infiniband"
#define DEV "/dev/infiniband"

static struct next functions;
static const char *folder;

static void find_functions(void)
{
	FIND(open);
	FIND(openat);
	FIND(opendir);
	FIND(scandir);
	FIND(faccessat);
	FIND(stat);
	FIND(close);
	FIND(read);
	FIND(write);
	FIND(ioctl);
	FIND(poll);
}

const struct next *next(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_functions);
	return &functions;
}

static void enter_world(void)
{
	folder = getenv("IBMODEL_DIR");
	if (!folder)
		die("IBMODEL_DIR is not set");
	world_map(folder);
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What ibsweep reads to learn whether SELinux confines it, or collectd. */
static bool is_of_selinux(const char *path)
{
	return starts_with(path, "/sys/fs/selinux/") ||
	       starts_with(path, "/proc/self/attr/") ||
	       starts_with(path, "/var/log/audit/") ||
	       !strcmp(path, "/usr/lib64/collectd/ibsweep.so");
}

/* The path itself, or its twin in the tree that the test wrote. */
static const char *redirect(const char *path, char twin[static PATH_MAX])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!starts_with(path, SYSFS) && !starts_with(path, DEV) &&
	    !is_of_selinux(path))
		return path;
	pthread_once(&once, enter_world);
	(void)snprintf(twin, PATH_MAX, "%s%s", folder, path);
	return twin;
}

/* N of /dev/infiniband/umadN, or -1. */
static int umad_number(const char *path)
{
	if (!starts_with(path, DEV "/umad"))
		return -1;

	long number = strtol(path + strlen(DEV "/umad"), NULL, 10);

	return number < UMAD_COUNT ? (int)number : -1;
}

static bool denied(const char *path)
{
	int number = umad_number(path);

	return number >= 0 && world->umad_flags[number] & PORT_DENIED;
}

/* Turns a negative errno into libc's way of failing. */
static int to_libc(int result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

static int open_at(int dir_fd, const char *path, int flags, va_list args)
{
	bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(args, mode_t) : 0;
	char twin[PATH_MAX];
	const char *real = redirect(path, twin);

	if (denied(path))
		return to_libc(-EACCES);
	if (starts_with(path, DEV "/issm")) {
		world->stats.issm_opens++;
		return uplink_open_issm();
	}

	int fd = next()->openat(dir_fd, real, flags, mode);

	if (fd >= 0 && umad_number(path) >= 0)
		device_open(fd, umad_number(path));
	return fd;
}

/* The names of glibc's own parameters are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int open(const char *path, int flags, ...)
{
	va_list args;

	va_start(args, flags);
	int fd = open_at(AT_FDCWD, path, flags, args);
	va_end(args);
	return fd;
}

EXPORT int openat(int dir_fd, const char *path, int flags, ...)
{
	va_list args;

	va_start(args, flags);
	int fd = open_at(dir_fd, path, flags, args);
	va_end(args);
	return fd;
}

EXPORT DIR *opendir(const char *path)
{
	char twin[PATH_MAX];

	return next()->opendir(redirect(path, twin));
}

EXPORT int scandir(const char *path, struct dirent ***list,
		   int (*filter)(const struct dirent *),
		   int (*compare)(const struct dirent **,
				  const struct dirent **))
{
	char twin[PATH_MAX];

	return next()->scandir(redirect(path, twin), list, filter, compare);
}

EXPORT int faccessat(int dir_fd, const char *path, int mode, int flags)
{
	char twin[PATH_MAX];
	const char *real = redirect(path, twin);

	if (mode != F_OK && denied(path))
		return to_libc(-EACCES);
	return next()->faccessat(dir_fd, real, mode, flags);
}

EXPORT int access(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, 0);
}

EXPORT int stat(const char *path, struct stat *status)
{
	char twin[PATH_MAX];

	return next()->stat(redirect(path, twin), status);
}

EXPORT int close(int fd)
{
	struct device *device = device_find(fd);

	if (device)
		device_close(device);
	return next()->close(fd);
}

EXPORT ssize_t read(int fd, void *buffer, size_t size)
{
	struct device *device = device_find(fd);

	if (!device)
		return next()->read(fd, buffer, size);
	return to_libc(device_read(device, buffer, size));
}

EXPORT ssize_t write(int fd, const void *buffer, size_t size)
{
	struct device *device = device_find(fd);

	if (!device)
		return next()->write(fd, buffer, size);
	return to_libc(device_write(device, buffer, size));
}

EXPORT int ioctl(int fd, unsigned long command, ...)
{
	struct device *device = device_find(fd);
	va_list args;

	va_start(args, command);
	void *argument = va_arg(args, void *);
	va_end(args);
	if (!device)
		return next()->ioctl(fd, command, argument);
	return to_libc(device_ioctl(device, command, argument));
}

/* Renamed because glibc 2.36 wrongly declares that poll() only writes @fds. */
int model_poll(struct pollfd *fds, nfds_t count,
	       int timeout_ms) __asm__("poll");

/* Like umad2sim's, a umad descriptor can only be polled alone. */
EXPORT int model_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	struct device *device = count == 1 ? device_find(fds->fd) : NULL;

	if (!device)
		return next()->poll(fds, count, timeout_ms);

	int events = device_poll(device, timeout_ms);

	if (events < 0)
		return to_libc(events);
	fds->revents = (short)events;
	return events != 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
