#include "planner.h"

#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/watched_files.h"

/* Names are looked up again after this; sooner if one had no address. */
#define RENEW_NS (1800 * IBS_NS_PER_S)
#define RETRY_NS (120 * IBS_NS_PER_S)

static void resolve(void *self, const char *name, struct ibs_ips *to)
{
	struct addrinfo *all, wanted = { .ai_socktype = SOCK_DGRAM };

	(void)self;
	if (getaddrinfo(name, NULL, &wanted, &all))
		return;
	for (const struct addrinfo *at = all;
	     at && to->count < IBS_MAX_ADDRESSES; at = at->ai_next)
		to->items[to->count++] = ibs_ip_of(at->ai_addr);
	freeaddrinfo(all);
}

static void lower(char *name)
{
	for (; *name; name++)
		*name = (char)tolower((unsigned char)*name);
}

static void name_of(void *self, const struct ibs_ip *address,
		    char name[IBS_NAME_SIZE])
{
	union ibs_socket_address socket = ibs_ip_socket(address, 0);

	(void)self;
	if (getnameinfo(&socket.any, sizeof(socket), name, IBS_NAME_SIZE, NULL,
			0, NI_NAMEREQD))
		name[0] = '\0';
	lower(name);
}

static const struct ibs_resolver resolver = { resolve, name_of };

static void warn(void *context, enum ibs_log_level level, const char *line)
{
	struct ibs_planner *self = context;

	(void)level;
	pthread_mutex_lock(&self->lock);
	if (self->warning_count < IBS_ARRAY_SIZE(self->warnings))
		ibs_error_set(&self->warnings[self->warning_count++], "%s",
			      line);
	pthread_mutex_unlock(&self->lock);
}

/* A file that is being written is read once it has rested for a second. */
static bool read_file(struct ibs_planner *self)
{
	const struct ibs_hooks hooks = { warn, .context = self };
	const char *path = self->options->latency_peers;
	bool changed = ibs_file_has_changed(path, &self->stamp);
	bool due = !self->has_tried || (self->unread && !changed);
	struct ibs_peers peers;
	struct ibs_error err;

	self->unread = changed && !due;
	self->has_tried = true;
	if (!due)
		return false;
	if (ibs_peers_load(path, &peers, &err)) {
		ibs_log(&hooks, IBS_LOG_WARNING, "%s; %s", err.text,
			self->has_peers ?
				"the previous version stays in force" :
				"no peer is probed until it can be read");
		return false;
	}
	if (peers.bad_lines)
		ibs_log(&hooks, IBS_LOG_WARNING, "%s; %u line%s left out",
			peers.first_bad.text, peers.bad_lines,
			peers.bad_lines == 1 ? " is" : "s are");
	if (self->peers.count && !peers.count)
		ibs_log(&hooks, IBS_LOG_WARNING,
			"%s has no peers any more, so this host only answers",
			path);
	ibs_peers_release(&self->peers);
	self->peers = peers;
	self->has_peers = true;
	return true;
}

static void tell_gaps(struct ibs_planner *self,
		      const struct ibs_peer_plan *plan)
{
	const struct ibs_hooks hooks = { warn, .context = self };
	struct ibs_error line = { "" };

	for (uint32_t i = 0; i < plan->count && !line.text[0]; i++)
		if (plan->pairs[i].contact == IBS_CONTACT_NO_ADDRESS)
			ibs_error_set(&line,
				      "the peer %s has no address: correct the "
				      "name, or the name service",
				      plan->pairs[i].peer);
	if (line.text[0])
		ibs_log_once(&hooks, &self->names_trouble, IBS_LOG_WARNING,
			     line.text);
	else
		ibs_latch_reset(&self->names_trouble);
}

static void make_plan(struct ibs_planner *self, const struct ibs_locals *locals,
		      bool same_peers)
{
	const struct ibs_options *options = self->options;
	char host_name[IBS_NAME_SIZE] = "";
	struct ibs_peer_plan_order order = {
		&self->peers,
		locals,
		&resolver,
		host_name,
		options->latency_peers ? (unsigned)options->latency_sample : 0,
		self->previous,
		same_peers,
	};

	gethostname(host_name, sizeof(host_name) - 1);
	lower(host_name);

	struct ibs_peer_plan *plan = ibs_peer_plan_make(&order);
	struct ibs_peer_plan *copy = plan ? malloc(sizeof(*copy)) : NULL;

	self->renew_ns = ibs_now_ns() +
			 (copy && !plan->unresolved ? RENEW_NS : RETRY_NS);
	if (!copy) {
		free(plan);
		return;
	}
	*copy = *plan;
	if (!options->in_command)
		tell_gaps(self, plan);
	free(self->previous);
	self->previous = plan;
	pthread_mutex_lock(&self->lock);
	free(self->ready);
	self->ready = copy;
	pthread_mutex_unlock(&self->lock);
}

/* Waits for a second at most. Returns whether @locals is new. */
static bool await_locals(struct ibs_planner *self, struct ibs_locals *locals)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_sec++;
	pthread_mutex_lock(&self->lock);
	if (!self->locals_changed)
		pthread_cond_timedwait(&self->asked, &self->lock, &until);

	bool changed = self->locals_changed;

	if (changed)
		*locals = self->locals;
	self->locals_changed = false;
	pthread_mutex_unlock(&self->lock);
	return changed;
}

static void *run(void *data)
{
	struct ibs_planner *self = data;
	struct ibs_locals locals = { 0 };

	for (;;) {
		bool moved = await_locals(self, &locals);
		bool new_peers =
			self->options->latency_peers && read_file(self);

		if (self->has_peers &&
		    (moved || new_peers || ibs_now_ns() >= self->renew_ns))
			make_plan(self, &locals, !new_peers);
	}
	return NULL;
}

int ibs_planner_start(struct ibs_planner *self,
		      const struct ibs_options *options,
		      const struct ibs_locals *locals, struct ibs_error *err)
{
	const struct ibs_strings *targets = &options->latency_targets;
	pthread_condattr_t clock;
	pthread_t thread;

	self->options = options;
	self->locals = *locals;
	self->locals_changed = true;
	for (uint32_t i = 0; i < targets->count; i++)
		if (ibs_peers_add(&self->peers, targets->items[i], err))
			return -EINVAL;
	ibs_peers_sort(&self->peers);
	self->has_peers = targets->count;
	pthread_mutex_init(&self->lock, NULL);
	pthread_condattr_init(&clock);
	pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
	pthread_cond_init(&self->asked, &clock);

	int code = pthread_create(&thread, NULL, run, self);

	return code ? ibs_fail_errno(err, code, "cannot start a thread") : 0;
}

void ibs_planner_set_locals(struct ibs_planner *self,
			    const struct ibs_locals *locals)
{
	pthread_mutex_lock(&self->lock);
	if (!ibs_locals_are_same(locals, &self->locals)) {
		self->locals = *locals;
		self->locals_changed = true;
		pthread_cond_signal(&self->asked);
	}
	pthread_mutex_unlock(&self->lock);
}

struct ibs_peer_plan *ibs_planner_take(struct ibs_planner *self,
				       const struct ibs_hooks *hooks)
{
	pthread_mutex_lock(&self->lock);

	struct ibs_peer_plan *plan = self->ready;

	self->ready = NULL;
	for (unsigned i = 0; i < self->warning_count; i++)
		ibs_log(hooks, IBS_LOG_WARNING, "%s", self->warnings[i].text);
	self->warning_count = 0;
	pthread_mutex_unlock(&self->lock);
	return plan;
}
