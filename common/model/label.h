/*
 * Front-panel labels. From NDR on, a cage holds two ports, so the number that
 * the fabric gives a port is not the one that a person finds on the switch.
 */
#ifndef IBS_MODEL_LABEL_H
#define IBS_MODEL_LABEL_H

#include "model/graph.h"

#define IBS_LABEL_SIZE 16

/*
 * Writes the label of the port with @number, such as "1/12/2". It is empty if
 * the model is not known, or the port is not on the panel. Returns @to.
 */
char *ibs_port_label(char to[IBS_LABEL_SIZE], const struct ibs_node *node,
		     unsigned number);

/* Returned by value, so that a call can be an argument of printf(). */
struct ibs_port_text {
	char text[IBS_LABEL_SIZE + 16];
};

/* "24 (1/12/2)", or "24" if @label is empty or says the same. */
struct ibs_port_text ibs_port_text(unsigned number, const char *label);

/* The same for @port of @graph. */
struct ibs_port_text ibs_graph_port_text(const struct ibs_graph *graph,
					 uint32_t port);

enum ibs_label_form {
	IBS_LABEL_NONE,	  /* no port at all */
	IBS_LABEL_NUMBER, /* "24": the fabric's own */
	IBS_LABEL_PANEL,  /* "P12", "P12/2" */
	IBS_LABEL_PATH,	  /* "12/2", "1/12/2": the first may be the chip */
	IBS_LABEL_SW,	  /* "sw12p2" */
	IBS_LABEL_BLADE,  /* "Blade 4_Port 2/17": blade, chip and port */
};

/* A port as somebody wrote it. Each part is from 1 to 254. */
struct ibs_spelling {
	uint8_t form; /* enum ibs_label_form */
	uint8_t count;
	uint8_t parts[4];
};

/* In any letter case, with or without "Port" in front. */
struct ibs_spelling ibs_label_parse(const char *text);

/* The port number on @node: 0 if it has none such, -1 if two would fit. */
int ibs_label_number(struct ibs_spelling label, const struct ibs_node *node);

/* The same on a switch of unknown model, by the commonest one for the form. */
int ibs_label_guess(struct ibs_spelling label);

/* A leaf chip of a director switch. All zero for any other node. */
struct ibs_chip {
	uint8_t blade, unit;
};

/* From a description that ends in "/L04/U2". */
struct ibs_chip ibs_chip_of(const char *description);

/* Whether it is of any chip of a director switch, leaf or spine. */
bool ibs_is_director(const char *description);

#endif
