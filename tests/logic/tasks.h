/* The work list of the last sweep, as text. */
#ifndef LOGIC_TASKS_H
#define LOGIC_TASKS_H

#include <string.h>

#include "harness.h"
#include "inspect.h"

static inline void add_task(void *list, const struct ibs_task *task)
{
	size_t used = strlen(list);

	snprintf((char *)list + used, 1024 - used, "%s %s:%u %s:%u\n",
		 task->action, task->ends[1].name, task->ends[1].port,
		 task->to[0].name, task->to[0].port);
}

/* Each as its action, the plug to pull and where that goes. */
static inline const char *tasks(void)
{
	static char list[1024];

	*list = '\0';
	assert_int_equal(ibs_work_list(last_report(), add_task, list), 0);
	return list;
}

#endif
