#include "save.h"

#include <inttypes.h>
#include <unistd.h>

#include "../console.h"
#include "../format/outfile.h"
#include "plan_losses.h"

static const struct {
	const char *keyword, *guid_key;
	char letter;
} syntax[IBS_NODE_TYPE_COUNT] = {
	[IBS_SWITCH] = { "Switch", "switchguid", 'S' },
	[IBS_HCA] = { "Ca", "caguid", 'H' },
	[IBS_ROUTER] = { "Rt", "rtguid", 'R' },
	[IBS_SHARP] = { "Ca", "caguid", 'H' },
};

static bool is_there(const struct ibs_graph *graph, uint32_t port)
{
	return graph->ports[port].peer != IBS_NONE &&
	       graph->ports[port].origin == IBS_FOUND;
}

static void put_id(FILE *to, const struct ibs_node *node)
{
	fprintf(to, "\"%c-%016" PRIx64 "\"", syntax[node->type].letter,
		node->guid);
}

static void put_number(FILE *to, const struct ibs_graph *graph, uint32_t port)
{
	fprintf(to, "[%u]", graph->ports[port].number);
	if (!ibs_graph_on_switch(graph, port))
		fprintf(to, "(%" PRIx64 ") ",
			graph->ports[port].address.port_guid);
}

static void put_port(FILE *to, const struct ibs_graph *graph, uint32_t port)
{
	const struct ibs_port *own = &graph->ports[port];
	const struct ibs_port *peer = &graph->ports[own->peer];
	const struct ibs_node *far = &graph->nodes[peer->node];
	/* Use one end's mode for both, so that the file is consistent. */
	struct ibs_mode mode =
		(ibs_graph_leads(graph, port) ? own : peer)->link.mode;
	const char *speed = ibs_speed_name(mode.speed);

	put_number(to, graph, port);
	fputc('\t', to);
	put_id(to, far);
	put_number(to, graph, own->peer);
	fputs("\t\t# ", to);
	if (!ibs_graph_on_switch(graph, port))
		fprintf(to, "lid %u lmc %u ", own->address.lid,
			own->address.lmc);
	/* ibsim takes any '=' on a port's line for an option. */
	fputc('"', to);
	for (const char *at = far->description; *at; at++)
		fputc(*at == '=' || *at == '"' ? '_' : *at, to);
	fprintf(to, "\" lid %u ", peer->address.lid);
	if (mode.width)
		fprintf(to, "%ux", mode.width);
	fprintf(to, "%s%s\n", mode.width ? "" : "??", speed ? speed : "???");
}

static void put_node(FILE *to, const struct ibs_graph *graph,
		     const struct ibs_node *node)
{
	const struct ibs_address *address =
		&graph->ports[node->first_port].address;

	fprintf(to, "\nvendid=0x%x\ndevid=0x%x\n", node->vendor_id,
		node->device_id);
	if (node->system_guid)
		fprintf(to, "sysimgguid=0x%" PRIx64 "\n", node->system_guid);
	fprintf(to, "%s=0x%" PRIx64, syntax[node->type].guid_key, node->guid);
	if (node->type == IBS_SWITCH)
		fprintf(to, "(%" PRIx64 ")", address->port_guid);
	fprintf(to, "\n%s\t%u ", syntax[node->type].keyword, node->port_count);
	put_id(to, node);
	fprintf(to, "\t\t# \"%s\"", node->description);
	if (node->type == IBS_SWITCH)
		fprintf(to, " base port 0 lid %u lmc %u", address->lid,
			address->lmc);
	fputc('\n', to);
	for (uint32_t i = 0; i < node->port_count; i++)
		if (is_there(graph, node->first_port + i))
			put_port(to, graph, node->first_port + i);
}

static void put_graph(FILE *to, const struct ibs_graph *graph)
{
	fputs("#\n# Topology file: saved by ibsweep " IBS_VERSION "\n#\n", to);
	if (graph->by_port_guid)
		fputs("# " IBS_BY_PORT_GUID "\n", to);
	if (graph->local_port != IBS_NONE)
		fprintf(to,
			"# Initiated from node %016" PRIx64 " port %016" PRIx64
			"\n",
			ibs_graph_node_of(graph, graph->local_port)->guid,
			graph->ports[graph->local_port].address.port_guid);
	for (int switches = 1; switches >= 0; switches--)
		for (uint32_t n = 0; n < graph->node_count; n++)
			if (graph->nodes[n].origin == IBS_FOUND &&
			    (graph->nodes[n].type == IBS_SWITCH) == switches)
				put_node(to, graph, &graph->nodes[n]);
}

/* The link is up, and only a plan, if anything, says what is at its far end. */
static bool leads_to_silence(const struct ibs_graph *graph, uint32_t port)
{
	return !is_there(graph, port) && ibs_link_up(&graph->ports[port].link);
}

static void tell_left_out(const struct ibs_view *view)
{
	const struct ibs_graph *graph = view->fabric->graph;
	uint32_t left_out = 0, dangling = 0, silent = 0;

	for (uint32_t port = 0; port < graph->port_count; port++) {
		left_out +=
			ibs_view_leads(view, port) && !is_there(graph, port);
		dangling += graph->ports[port].peer == IBS_NONE &&
			    leads_to_silence(graph, port);
	}
	if (left_out)
		ibs_complain(
			"left out: %u expected link%s missing from the fabric",
			left_out, ibs_plural(left_out));
	if (dangling)
		ibs_complain("left out: %u link%s whose far end does not "
			     "answer; see ibsweep check",
			     dangling, ibs_plural(dangling));
	for (uint32_t port = 0; port < graph->port_count; port++)
		if (leads_to_silence(graph, port) && silent++ < IBS_LISTED_MOST)
			ibs_complain("no answer beyond %s port %s",
				     ibs_view_name_at(view, port),
				     ibs_view_port_at(view, port).text);
	if (silent > IBS_LISTED_MOST)
		ibs_complain("... and %u more", silent - IBS_LISTED_MOST);
}

/* Cron and CI have no terminal; a person seldom redirects all three streams. */
static bool is_attended(void)
{
	return isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) ||
	       isatty(STDERR_FILENO);
}

/* The draft is read back, so that exactly what would be saved is compared. */
static int guard_old_file(const struct ibs_outfile *file,
			  const struct ibs_call *call, bool force,
			  struct ibs_error *err)
{
	if (!file->draft || access(file->target, F_OK) ||
	    fflush(file->stream) || ferror(file->stream) ||
	    !ibs_plan_tell_losses(file->name, file->draft, &call->options) ||
	    force || !is_attended())
		return 0;
	/* Otherwise the refusal would look like a quiet success. */
	if (!isatty(STDERR_FILENO) && isatty(STDOUT_FILENO))
		puts("Not saved: see standard error.");
	return ibs_fail(err, EEXIST,
			"%s is left as it was: give --force to replace it",
			file->name);
}

static int require_whole(const struct ibs_fabric *fabric, bool force,
			 struct ibs_error *err)
{
	struct ibs_error why;
	int rc = ibs_discovery_check(fabric, &why);

	if (rc == -EIO && force)
		ibs_complain("%s", why.text);
	else if (rc)
		return ibs_fail(err, -rc, "nothing saved: %s%s", why.text,
				rc == -EIO ? ", or give --force" : "");
	return 0;
}

int ibs_topology_save(const struct ibs_view *view, const struct ibs_call *call,
		      const char *path, bool force, struct ibs_error *err)
{
	struct ibs_outfile file;

	if (ibs_saved_is_sheet(view->saved))
		return ibs_fail(err, EINVAL,
				"a sheet has no GUIDs to save: remove --save, "
				"or --from");

	int rc = require_whole(view->fabric, force, err);

	if (!rc)
		rc = ibs_outfile_open(&file, path, err);
	if (rc)
		return rc;
	put_graph(file.stream, view->fabric->graph);
	tell_left_out(view);
	return ibs_outfile_close(&file, guard_old_file(&file, call, force, err),
				 err);
}
