/*
 * The replay's only source of chance. C leaves the order of a call's arguments
 * open, so draw at most once in a statement: a seed must mean the same week
 * with every compiler.
 */
#ifndef REPLAY_CHANCE_H
#define REPLAY_CHANCE_H

#include <stdbool.h>

void chance_seed(unsigned seed);

/* From 0 to @count - 1. */
unsigned below(unsigned count);
double between(double low, double high);
bool one_in(unsigned count);

#endif
