/* The command line: the core's options, and the few that are the program's. */
#ifndef IBS_ARGUMENTS_H
#define IBS_ARGUMENTS_H

#include "ibsweep.h"

enum ibs_format {
	IBS_FORMAT_RECORDS,
	IBS_FORMAT_PROMETHEUS,
	IBS_FORMAT_BOTH,
};

struct ibs_arguments {
	struct ibs_options options;
	double interval_s; /* 0 for none */
	int format;	   /* enum ibs_format */
	bool once, debug, help, version;
};

/* @argv follows the program's name. Release the options whatever it returns. */
int ibs_arguments_parse(struct ibs_arguments *arguments, char *const *argv,
			const struct ibs_hooks *hooks, struct ibs_error *err);

void ibs_arguments_print_help(void);

#endif
