/* What outlasts a restart of --health. Without it, these lines are dropped. */
#ifndef IBS_STATE_HEALTH_STATE_H
#define IBS_STATE_HEALTH_STATE_H

#include "model/fabric.h"
#include "state/member.h"

/* Lines that follow the port's "end". Restoring passes over any other line. */
void ibs_port_health_save(struct ibs_state_writer *writer,
			  const struct ibs_fabric *fabric, uint32_t port);
void ibs_port_health_restore(struct ibs_state_reader *reader,
			     struct ibs_fabric *fabric, uint32_t port);

/* A line "device" for each that has a fault. */
void ibs_devices_save(struct ibs_state_writer *writer,
		      const struct ibs_fabric *fabric);
void ibs_device_restore(struct ibs_state_reader *reader,
			struct ibs_fabric *fabric);

#endif
