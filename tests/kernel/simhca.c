/* A one-port InfiniBand card whose firmware and cable are a user-space
 * program. It has QP0 and QP1 and nothing else. For test guests only. */
#include <linux/kfifo.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#include "simhca.h"

#define OUTBOX_SIZE 1024
#define PORT_INFO_EXT_SPEED 62

static unsigned int lose_every;
module_param(lose_every, uint, 0644);
MODULE_PARM_DESC(lose_every, "Lose every nth MAD sent; 0 loses none");

static unsigned int firmware_timeout_s = 60;
module_param(firmware_timeout_s, uint, 0644);
MODULE_PARM_DESC(firmware_timeout_s, "How long to wait for a hung card");

struct sim_pd {
	struct ib_pd base;
};

struct sim_ah {
	struct ib_ah base;
	u16 lid;
};

struct sim_cq {
	struct ib_cq base;
	DECLARE_KFIFO_PTR(done, struct ib_wc);
};

struct sim_buffer {
	struct ib_cqe *cqe;
	u8 *data;
};

struct sim_qp {
	struct ib_qp base;
	DECLARE_KFIFO_PTR(posted, struct sim_buffer);
};

struct card {
	struct ib_device base;
	char name[IB_DEVICE_NAME_MAX];
	struct work_struct plug;
	bool registered, gone;
	__be64 port_guid;
	u16 lid;

	spinlock_t lock; /* guards every queue, and the fields below */
	wait_queue_head_t wake;
	struct sim_qp *qps[2];
	DECLARE_KFIFO_PTR(outbox, struct simhca_message);
	unsigned int sent;
	u32 ticket;
	struct simhca_message answer;

	struct mutex firmware; /* one question at a time */
};

#define sim(type, pointer) container_of(pointer, struct type, base)

/* Firmware */

/* As with real firmware, no signal ends the wait. */
static int ask(struct card *card, u8 qp, const void *request, void *reply)
{
	struct simhca_message message = { .qp = qp, .lid = card->lid };
	int rc = -EIO;

	memcpy(message.mad, request, SIMHCA_MAD_SIZE);
	mutex_lock(&card->firmware);
	spin_lock_irq(&card->lock);
	message.ticket = ++card->ticket;
	kfifo_put(&card->outbox, message);
	spin_unlock_irq(&card->lock);
	wake_up_all(&card->wake);

	wait_event_timeout(card->wake,
			   card->gone || card->answer.ticket == message.ticket,
			   firmware_timeout_s * HZ);
	spin_lock_irq(&card->lock);
	if (card->answer.ticket == message.ticket && !card->answer.failed) {
		memcpy(reply, card->answer.mad, SIMHCA_MAD_SIZE);
		rc = 0;
	}
	spin_unlock_irq(&card->lock);
	mutex_unlock(&card->firmware);
	return rc;
}

static int get_attribute(struct card *card, __be16 id, struct ib_smp *smp)
{
	*smp = (struct ib_smp){
		.base_version = 1,
		.mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = id,
		.dr_slid = IB_LID_PERMISSIVE,
		.dr_dlid = IB_LID_PERMISSIVE,
	};
	return ask(card, 0, smp, smp);
}

/* Answers SMPs of no hops, and the queries behind sysfs counters. The core
 * also shows us each reply that arrives, which we leave to it. */
static int process_mad(struct ib_device *device, int flags, u32 port,
		       const struct ib_wc *wc, const struct ib_grh *grh,
		       const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	u8 qp = in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;

	if (in->mad_hdr.method & IB_MGMT_METHOD_RESP)
		return IB_MAD_RESULT_SUCCESS;
	if (ask(sim(card, device), qp, in, out))
		return IB_MAD_RESULT_FAILURE;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int query_port(struct ib_device *device, u32 port,
		      struct ib_port_attr *attr)
{
	struct card *card = sim(card, device);
	struct ib_smp smp;
	const struct ib_port_info *info = (void *)smp.data;

	if (get_attribute(card, IB_SMP_ATTR_PORT_INFO, &smp))
		return -EIO;
	attr->lid = card->lid = be16_to_cpu(info->lid);
	attr->sm_lid = be16_to_cpu(info->sm_lid);
	attr->port_cap_flags = be32_to_cpu(info->cap_mask);
	attr->state = info->linkspeed_portstate & 0xf;
	attr->phys_state = info->portphysstate_linkdown >> 4;
	attr->active_width = info->link_width_active;
	/* The kernel's FDR, EDR, HDR and NDR are the wire's, four bits up. */
	attr->active_speed = (smp.data[PORT_INFO_EXT_SPEED] & 0xf0) ?:
				     info->linkspeedactive_enabled >> 4;
	attr->max_mtu = attr->active_mtu = IB_MTU_4096;
	attr->gid_tbl_len = attr->pkey_tbl_len = 1;
	return 0;
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	attr->sys_image_guid = device->node_guid;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_pkeys = 1;
	return 0;
}

static int query_gid(struct ib_device *device, u32 port, int index,
		     union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
	gid->global.interface_id = sim(card, device)->port_guid;
	return 0;
}

static int query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static int get_port_immutable(struct ib_device *device, u32 port,
			      struct ib_port_immutable *fixed)
{
	fixed->gid_tbl_len = fixed->pkey_tbl_len = 1;
	fixed->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	fixed->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static void get_dev_fw_str(struct ib_device *device, char *text)
{
	strscpy(text, "1.0.0", IB_FW_VERSION_NAME_MAX);
}

/* Queues. With no DMA device, the core's addresses are plain pointers. */

static void complete_work(struct ib_cq *cq, struct ib_wc wc)
{
	WARN_ON(!kfifo_put(&sim(sim_cq, cq)->done, wc));
	cq->comp_handler(cq, cq->cq_context);
}

static void transmit(struct card *card, struct ib_qp *qp,
		     const struct ib_send_wr *wr)
{
	struct simhca_message message = {
		.lid = sim(sim_ah, ud_wr(wr)->ah)->lid,
		.qp = qp->qp_num,
	};
	unsigned int every = READ_ONCE(lose_every);
	size_t at = 0;

	for (int i = 0; i < wr->num_sge; i++) {
		size_t length = min_t(size_t, wr->sg_list[i].length,
				      SIMHCA_MAD_SIZE - at);

		memcpy(message.mad + at, (void *)wr->sg_list[i].addr, length);
		at += length;
	}
	if (!every || ++card->sent % every)
		kfifo_put(&card->outbox, message);
	complete_work(qp->send_cq, (struct ib_wc){ .wr_cqe = wr->wr_cqe,
						   .opcode = IB_WC_SEND,
						   .qp = qp });
}

static void receive(struct card *card, const struct simhca_message *message)
{
	struct sim_qp *qp = card->qps[!!message->qp];
	struct sim_buffer buffer;

	if (!qp || !kfifo_get(&qp->posted, &buffer))
		return;
	memcpy(buffer.data + sizeof(struct ib_grh), message->mad,
	       SIMHCA_MAD_SIZE);
	complete_work(
		qp->base.recv_cq,
		(struct ib_wc){
			.wr_cqe = buffer.cqe,
			.opcode = IB_WC_RECV,
			.qp = &qp->base,
			.byte_len = sizeof(struct ib_grh) + SIMHCA_MAD_SIZE,
			.src_qp = message->qp,
			.slid = message->lid,
			.port_num = 1,
		});
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad)
{
	struct card *card = sim(card, qp->device);
	unsigned long flags;

	spin_lock_irqsave(&card->lock, flags);
	for (; wr; wr = wr->next)
		transmit(card, qp, wr);
	spin_unlock_irqrestore(&card->lock, flags);
	wake_up_all(&card->wake);
	return 0;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad)
{
	for (; wr; wr = wr->next) {
		struct sim_buffer buffer = { wr->wr_cqe,
					     (u8 *)wr->sg_list->addr };

		if (!kfifo_in_spinlocked(&sim(sim_qp, qp)->posted, &buffer, 1,
					 &sim(card, qp->device)->lock)) {
			*bad = wr;
			return -ENOMEM;
		}
	}
	return 0;
}

static int poll_cq(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	return kfifo_out_spinlocked(&sim(sim_cq, cq)->done, wc, count,
				    &sim(card, cq->device)->lock);
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     struct ib_udata *udata)
{
	return kfifo_alloc(&sim(sim_cq, cq)->done, attr->cqe, GFP_KERNEL);
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	kfifo_free(&sim(sim_cq, cq)->done);
	return 0;
}

static void attach_qp(struct ib_qp *qp, struct sim_qp *value)
{
	struct card *card = sim(card, qp->device);

	spin_lock_irq(&card->lock);
	card->qps[qp->qp_num] = value;
	spin_unlock_irq(&card->lock);
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr,
		     struct ib_udata *udata)
{
	if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	if (kfifo_alloc(&sim(sim_qp, qp)->posted, attr->cap.max_recv_wr,
			GFP_KERNEL))
		return -ENOMEM;
	qp->qp_num = attr->qp_type == IB_QPT_GSI;
	attach_qp(qp, sim(sim_qp, qp));
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	attach_qp(qp, NULL);
	kfifo_free(&sim(sim_qp, qp)->posted);
	return 0;
}

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr,
		     struct ib_udata *udata)
{
	sim(sim_ah, ah)->lid = rdma_ah_get_dlid(attr->ah_attr);
	return 0;
}

/* Without this, the core matches no LID-routed reply to its request. */
static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr){ .type = ah->type, .port_num = 1 };
	rdma_ah_set_dlid(attr, sim(sim_ah, ah)->lid);
	return 0;
}

/* Verbs that the core insists on, and that have nothing to do here. */

static int keep_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		     struct ib_udata *udata)
{
	return 0;
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return 0;
}

static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length,
				 u64 address, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return 0;
}

static const struct ib_device_ops card_ops = {
	.owner = THIS_MODULE,
	.process_mad = process_mad,
	.query_port = query_port,
	.query_device = query_device,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.get_port_immutable = get_port_immutable,
	.get_dev_fw_str = get_dev_fw_str,
	.post_send = post_send,
	.post_recv = post_recv,
	.poll_cq = poll_cq,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.create_qp = create_qp,
	.destroy_qp = destroy_qp,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.alloc_pd = keep_pd,
	.dealloc_pd = keep_pd,
	.destroy_ah = destroy_ah,
	.modify_qp = modify_qp,
	.req_notify_cq = req_notify_cq,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	INIT_RDMA_OBJ_SIZE(ib_pd, sim_pd, base),
	INIT_RDMA_OBJ_SIZE(ib_ah, sim_ah, base),
	INIT_RDMA_OBJ_SIZE(ib_cq, sim_cq, base),
	INIT_RDMA_OBJ_SIZE(ib_qp, sim_qp, base),
};

/* The character device */

/* Registering asks the firmware, so it cannot run in the bridge's thread. */
static void plug(struct work_struct *work)
{
	struct card *card = container_of(work, struct card, plug);
	struct ib_device *device = &card->base;
	struct ib_smp smp;
	const struct ib_node_info *node = (void *)smp.data;

	if (get_attribute(card, IB_SMP_ATTR_NODE_INFO, &smp))
		return;
	device->node_guid = node->node_guid;
	card->port_guid = node->port_guid;
	if (get_attribute(card, IB_SMP_ATTR_NODE_DESC, &smp))
		return;
	memcpy(device->node_desc, smp.data, sizeof(device->node_desc));
	device->node_type = RDMA_NODE_IB_CA;
	device->phys_port_cnt = 1;
	device->num_comp_vectors = 1;
	ib_set_device_ops(device, &card_ops);
	card->registered = !ib_register_device(device, card->name, NULL);
}

static int card_open(struct inode *inode, struct file *file)
{
	struct card *card = ib_alloc_device(card, base);

	if (!card)
		return -ENOMEM;
	if (kfifo_alloc(&card->outbox, OUTBOX_SIZE, GFP_KERNEL)) {
		ib_dealloc_device(&card->base);
		return -ENOMEM;
	}
	spin_lock_init(&card->lock);
	mutex_init(&card->firmware);
	init_waitqueue_head(&card->wake);
	INIT_WORK(&card->plug, plug);
	file->private_data = card;
	return 0;
}

static int card_release(struct inode *inode, struct file *file)
{
	struct card *card = file->private_data;

	card->gone = true;
	wake_up_all(&card->wake);
	flush_work(&card->plug);
	if (card->registered)
		ib_unregister_device(&card->base);
	kfifo_free(&card->outbox);
	ib_dealloc_device(&card->base);
	return 0;
}

static __poll_t card_poll(struct file *file, poll_table *table)
{
	struct card *card = file->private_data;

	poll_wait(file, &card->wake, table);
	return kfifo_is_empty(&card->outbox) ? 0 : EPOLLIN;
}

static ssize_t card_read(struct file *file, char __user *to, size_t size,
			 loff_t *offset)
{
	struct card *card = file->private_data;
	struct simhca_message message;

	if (size != sizeof(message))
		return -EINVAL;
	if (!kfifo_out_spinlocked(&card->outbox, &message, 1, &card->lock))
		return -EAGAIN;
	return copy_to_user(to, &message, size) ? -EFAULT : size;
}

static ssize_t card_write(struct file *file, const char __user *from,
			  size_t size, loff_t *offset)
{
	struct card *card = file->private_data;
	struct simhca_message message;

	if (!card->name[0]) {
		if (size >= sizeof(card->name) ||
		    copy_from_user(card->name, from, size) || !card->name[0])
			return -EINVAL;
		queue_work(system_long_wq, &card->plug);
		return size;
	}
	if (size != sizeof(message) || copy_from_user(&message, from, size))
		return -EINVAL;
	spin_lock_irq(&card->lock);
	if (message.ticket)
		card->answer = message;
	else if (!message.failed)
		receive(card, &message);
	spin_unlock_irq(&card->lock);
	wake_up_all(&card->wake);
	return size;
}

static const struct file_operations card_file = {
	.owner = THIS_MODULE,
	.open = card_open,
	.release = card_release,
	.poll = card_poll,
	.read = card_read,
	.write = card_write,
};

static struct miscdevice simhca = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "simhca",
	.fops = &card_file,
};
module_misc_device(simhca);

MODULE_DESCRIPTION("An InfiniBand card played by a user-space program");
MODULE_LICENSE("Dual MIT/GPL");
