#include "settings.h"

bool ibs_is_instance_block(const oconfig_item_t *item)
{
	return !strcasecmp(item->key, "Instance");
}

#define NUMBER_SIZE 32

/* The plugin's own keys. ibs_instance_create() sets their defaults. */
static const struct ibs_option own_keys[] = {
	{ IBS_INTERVAL_OPTION(struct ibs_instance, interval_s, NULL, NULL) },
	{ IBS_OWN_OPTION("MaxValuesPerSecond", INTEGER, struct ibs_instance,
			 max_rate),
	  .max = 1e9 },
	{ IBS_OWN_OPTION("MetaData", FLAG, struct ibs_instance, meta_data) },
	{ NULL },
};

static const char *text_of(const oconfig_value_t *value,
			   char number[NUMBER_SIZE])
{
	if (value->type == OCONFIG_TYPE_STRING)
		return value->value.string;
	if (value->type == OCONFIG_TYPE_BOOLEAN)
		return value->value.boolean ? "true" : "false";
	snprintf(number, NUMBER_SIZE, "%.15g", value->value.number);
	return number;
}

static int set_own(struct ibs_instance *instance,
		   const struct ibs_option *option, const oconfig_item_t *item,
		   struct ibs_error *err)
{
	char number[NUMBER_SIZE], allowed[64];

	if (item->values_num == 1 &&
	    !ibs_option_set(option, instance, item->key,
			    text_of(item->values, number), err))
		return 0;
	return ibs_fail(err, EINVAL, "%s takes one value: %s", item->key,
			ibs_option_allows(option, allowed, sizeof(allowed)));
}

static int set_value(struct ibs_options *options, const char *key,
		     const oconfig_value_t *value, struct ibs_error *err)
{
	const struct ibs_option *option = ibs_option_find(key);
	char number[NUMBER_SIZE];
	const char *text = text_of(value, number);

	/* A GUID without quotes has been through a double, and lost bits. */
	if (option && value->type != OCONFIG_TYPE_STRING &&
	    (option->type == IBS_OPTION_TEXT ||
	     option->type == IBS_OPTION_LIST))
		return ibs_fail(err, EINVAL, "%s takes %s in double quotes",
				key, option->argument);
	if (option && ibs_option_names_path(option) && *text != '/')
		return ibs_fail(err, EINVAL,
				"%s needs an absolute path, as collectd "
				"changes its directory",
				key);
	return ibs_options_set(options, key, text, err);
}

static int set_line(struct ibs_instance *instance, const oconfig_item_t *item,
		    struct ibs_error *err)
{
	const struct ibs_option *option = ibs_option_find(item->key);
	const struct ibs_option *own = ibs_option_find_in(own_keys, item->key);
	int rc = 0;

	if (item->children_num || ibs_is_instance_block(item))
		return ibs_fail(err, EINVAL,
				"<%s> is not allowed here: the only block is "
				"<Instance>, directly within <Plugin>",
				item->key);
	if (own)
		return set_own(instance, own, item, err);
	if (!item->values_num)
		return ibs_options_set(&instance->options, item->key, NULL,
				       err);
	if (option && option->type != IBS_OPTION_LIST && item->values_num > 1)
		return ibs_fail(err, EINVAL, "%s takes one value, not %d",
				item->key, item->values_num);
	for (int i = 0; i < item->values_num && !rc; i++)
		rc = set_value(&instance->options, item->key, &item->values[i],
			       err);
	return rc;
}

/* Only within a block: an <Instance> is meant to override its <Plugin>. */
static void warn_replaced(const struct ibs_instance *instance,
			  const oconfig_item_t *block, int line)
{
	const oconfig_item_t *item = &block->children[line];
	const struct ibs_option *option = ibs_option_find(item->key);

	while (option && option->type == IBS_OPTION_TEXT && line--) {
		const oconfig_item_t *earlier = &block->children[line];

		if (ibs_option_find(earlier->key) != option)
			continue;
		ibs_option_warn_replaced(
			option, true, earlier->values[0].value.string,
			item->values[0].value.string, &instance->hooks);
		return;
	}
}

int ibs_settings_apply(struct ibs_instance *instance,
		       const oconfig_item_t *block, struct ibs_error *err)
{
	bool nested = ibs_is_instance_block(block);
	int rc = 0;

	for (int i = 0; i < block->children_num && !rc; i++) {
		if (!nested && ibs_is_instance_block(&block->children[i]))
			continue;
		rc = set_line(instance, &block->children[i], err);
		if (!rc)
			warn_replaced(instance, block, i);
	}
	return rc;
}
