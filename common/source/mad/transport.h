/* The seam between the MAD window and libibumad, which tests replace. */
#ifndef IBS_MAD_TRANSPORT_H
#define IBS_MAD_TRANSPORT_H

#include "model/fabric.h"
#include "source/mad/local_port.h"

#define IBS_MAD_SIZE 256
#define IBS_MAD_HEADER_SIZE 24

enum ibs_mad_class {
	IBS_CLASS_PERF,
	IBS_CLASS_CONGESTION,
	IBS_CLASS_VENDOR,   /* NVIDIA's: see registers.h */
	IBS_CLASS_SA,	    /* the subnet administrator */
	IBS_CLASS_SMP,	    /* routed by LID */
	IBS_CLASS_DIRECTED, /* an SMP that names each hop */
	IBS_CLASS_COUNT,
};

struct ibs_class_def {
	uint8_t code, version;
	uint8_t data_offset; /* where the attribute begins */
	int reply_size;	     /* the least that holds an attribute */
	bool is_smp;	     /* it carries the M_Key, and has its own window */
	bool optional;	     /* sweeps go on if it cannot be registered */
};

extern const struct ibs_class_def ibs_class_defs[IBS_CLASS_COUNT];

static inline bool ibs_class_is_smp(enum ibs_mad_class mad_class)
{
	return ibs_class_defs[mad_class].is_smp;
}

struct ibs_datagram {
	uint8_t *mad; /* IBS_MAD_SIZE bytes, borrowed until the next receive */
	int length;
	bool expired; /* not a reply: the header of a request that had none */
};

struct ibs_transport {
	/* Sends IBS_MAD_SIZE bytes, with so many more attempts if need be. */
	int (*send)(struct ibs_transport *self, enum ibs_mad_class mad_class,
		    const struct ibs_route *route, const uint8_t *mad,
		    int timeout_ms, int retries);
	/* Gives -EAGAIN if nothing came. After any other error it is dead. */
	int (*receive)(struct ibs_transport *self,
		       struct ibs_datagram *datagram, int wait_ms);
	void (*close)(struct ibs_transport *self);
	uint16_t pkey_index;
};

/* Opens the umad device of @local. The error names the remedy. */
int ibs_umad_open(const struct ibs_local_port *local,
		  struct ibs_transport **transport, struct ibs_error *err);

#endif
