#include "chance.h"

#include <stdlib.h>

/* POSIX fixes this generator's sequence. */
static unsigned short state[3];

void chance_seed(unsigned seed)
{
	unsigned mixed = seed * 0x9e3779b9U;

	state[0] = (unsigned short)seed;
	state[1] = (unsigned short)mixed;
	state[2] = (unsigned short)(mixed >> 16);
}

double between(double low, double high)
{
	return low + (high - low) * erand48(state);
}

unsigned below(unsigned count)
{
	return (unsigned)between(0, count);
}

bool one_in(unsigned count)
{
	return !below(count);
}
