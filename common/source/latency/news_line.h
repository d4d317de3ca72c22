/*
 * What ibsweep-probe writes to its agent: a word, a monotonic time, and then
 *
 *   answer, late   DEVICE PORT PEER BY_CARD RTT_NS DOUBT_NS WAITED_NS
 *   lost, restart  DEVICE PORT PEER
 *   port           DEVICE PORT
 *   pair           DEVICE PORT PEER CONTACT ROUTE
 *   note           LEVEL TEXT
 *
 * or nothing after alive, roster and end. Each line stands for itself, so a
 * reader that has fallen behind can go on at any other.
 */
#ifndef IBS_LATENCY_NEWS_LINE_H
#define IBS_LATENCY_NEWS_LINE_H

#include <stdio.h>

#include "model/latency.h"

#define IBS_NEWS_LINE_SIZE 640
/* The helper drops what its agent has left unread beyond this. */
#define IBS_NEWS_BACKLOG (4 << 20)

/* Whether a device of this name can be told of. */
bool ibs_news_is_word(const char *text);

void ibs_news_write(FILE *to, const struct ibs_probe_news *news);

/* @line has no newline. Returns 0 or -EINVAL. */
int ibs_news_parse(const char *line, struct ibs_probe_news *news);

#endif
