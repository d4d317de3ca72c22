/* A host with two cards and a state folder, for the tests of its alarms. */
#ifndef LOGIC_TWO_CARDS_H
#define LOGIC_TWO_CARDS_H

#include "hosts.h"
#include "paging.h"
#include "state.h"

#define DOWN "link_down warning mlx5_1:1"

static inline void watch_two_cards(const char *options)
{
	add_card("mlx5_0", 1, 0);
	add_card("mlx5_1", 2, 0);
	start_with_state(options);
	pass(60, 10);
}

#endif
