/* One refresh of top, in each of its forms. */
#ifndef IBS_TOP_PAGE_H
#define IBS_TOP_PAGE_H

#include "controls.h"

/* Fills the screen if that has been entered, and else prints plain tables. */
void ibs_page_print(struct ibs_snapshot *snapshot,
		    struct ibs_controls *controls, double interval_s);

/* @report is the one that @snapshot was made of. */
void ibs_page_print_json(struct ibs_snapshot *snapshot,
			 const struct ibs_controls *controls,
			 const struct ibs_report *report);

#endif
