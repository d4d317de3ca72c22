/* ibsweep.so: configuration blocks become instances. */
#include "names.h"
#include "settings.h"
#include "stock.h"

/* collectd's configuration and init callbacks have no context of their own. */
static struct ibs_instance *instances;
static bool configured;

/* The plugin instance in the identifier of this instance's ib_collector. */
static void label_of(char *to, const struct ibs_instance *instance)
{
	bool host_only = instance->options.source == IBS_SOURCE_HOST;

	ibs_name_join(to, host_only ? instance->name : instance->options.fabric,
		      "");
}

static bool reads_all_local_ports(const struct ibs_options *options)
{
	return options->source != IBS_SOURCE_FABRIC &&
	       !options->include.count && !options->exclude.count;
}

/* Two writers of one series would corrupt its rates. */
static int check_apart(const struct ibs_instance *instance,
		       const struct ibs_instance *other, struct ibs_error *err)
{
	const struct ibs_options *a = &instance->options, *b = &other->options;
	char label[DATA_MAX_NAME_LEN], other_label[DATA_MAX_NAME_LEN];

	label_of(label, instance);
	label_of(other_label, other);
	if (!strcasecmp(instance->name, other->name) ||
	    !strcmp(label, other_label))
		return ibs_fail(err, EEXIST,
				"two instances go by \"%s\"; give each an "
				"<Instance> block with its own name and Fabric",
				label);
	if (reads_all_local_ports(a) && reads_all_local_ports(b) &&
	    a->stock_names == b->stock_names &&
	    !strcmp(a->sysfs_root, b->sysfs_root))
		return ibs_fail(err, EEXIST,
				"another instance reads this host's ports too; "
				"set Source \"fabric\" in one, or share the "
				"ports out with Include");
	return 0;
}

/* Whether findings about a whole host or fabric would share an identifier. */
static bool same_label(const char *a, const char *b)
{
	static const char longest_tail[] = "-counter_saturated-cleared";
	char first[DATA_MAX_NAME_LEN], second[DATA_MAX_NAME_LEN];

	ibs_name_join(first, a, longest_tail);
	ibs_name_join(second, b, longest_tail);
	return !strcmp(first, second);
}

static bool name_is_taken(const struct ibs_instance *instance)
{
	for (const struct ibs_instance *i = instances; i; i = i->next) {
		if (i->options.source != IBS_SOURCE_HOST &&
		    same_label(instance->name, i->options.fabric))
			return true;
		if (i->options.source != IBS_SOURCE_FABRIC && i != instance &&
		    same_label(instance->name, i->name))
			return true;
	}
	return false;
}

/*
 * An instance with both sources files its host's findings under its own name,
 * which check_apart() does not cover. Its Fabric is unique.
 */
static void relabel_hosts(void)
{
	for (struct ibs_instance *i = instances; i; i = i->next)
		if (i->options.source == IBS_SOURCE_ALL && name_is_taken(i))
			i->sender.label =
				(struct ibs_label){ i->options.fabric, "host" };
}

/* Options in @plugin apply to all instances. Either may be NULL. */
static int set_up(struct ibs_instance *instance, const oconfig_item_t *plugin,
		  const oconfig_item_t *block, struct ibs_error *err)
{
	int rc = 0;

	if (block)
		rc = ibs_options_set(&instance->options, "Fabric",
				     block->values[0].value.string, err);
	if (!rc && plugin)
		rc = ibs_settings_apply(instance, plugin, err);
	if (!rc && block)
		rc = ibs_settings_apply(instance, block, err);
	for (struct ibs_instance *i = instances; i && !rc; i = i->next)
		rc = check_apart(instance, i, err);
	return rc ? rc : ibs_instance_register(instance, err);
}

static int add_instance(const oconfig_item_t *plugin,
			const oconfig_item_t *block)
{
	struct ibs_error err;

	if (block && (block->values_num != 1 ||
		      block->values[0].type != OCONFIG_TYPE_STRING)) {
		ERROR("ibsweep plugin: <Instance> takes one name in double "
		      "quotes");
		return -1;
	}

	struct ibs_instance *instance =
		ibs_instance_create(block ? block->values[0].value.string : "");

	if (!instance) {
		ERROR("ibsweep plugin: out of memory");
		return -1;
	}
	if (set_up(instance, plugin, block, &err)) {
		ibs_log(&instance->hooks, IBS_LOG_ERROR, "%s", err.text);
		ibs_instance_destroy(instance);
		return -1;
	}
	instance->next = instances;
	instances = instance;
	relabel_hosts();
	return 0;
}

static int configure(oconfig_item_t *plugin)
{
	bool any = false;

	configured = true;
	for (int i = 0; i < plugin->children_num; i++) {
		if (!ibs_is_instance_block(&plugin->children[i]))
			continue;
		if (add_instance(plugin, &plugin->children[i]))
			return -1;
		any = true;
	}
	return any ? 0 : add_instance(plugin, NULL);
}

/* "LoadPlugin ibsweep" alone reads this host's ports. */
static int init(void)
{
	for (const struct ibs_instance *i = instances; i; i = i->next)
		if (i->options.stock_names)
			ibs_stock_define_types();
	return configured ? 0 : add_instance(NULL, NULL);
}

__attribute__((visibility("default"))) void module_register(void)
{
	plugin_register_complex_config("ibsweep", configure);
	plugin_register_init("ibsweep", init);
}
