/* The world and the clock of a process that the model is preloaded into. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "next.h"
#include "world.h"

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void world_map(const char *folder)
{
	char path[PATH_MAX];

	(void)snprintf(path, sizeof(path), "%s/world", folder);

	int fd = next()->open(path, O_RDWR | O_CLOEXEC);
	off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	void *memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
			    MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		die("cannot map $IBMODEL_DIR/world");
	next()->close(fd);
	world = memory;

	struct port *ports = (struct port *)&world->nodes[world->node_count];
	struct phy *phys = (struct phy *)&ports[world->port_count];
	struct bank *banks = (struct bank *)&phys[world->port_count];

	if ((char *)&banks[world->port_count + 1] != (char *)world + size)
		die("world.h and layout.py disagree");
	world_attach(ports, phys, banks);
}
