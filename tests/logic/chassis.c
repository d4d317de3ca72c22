#include "chassis.h"

#include <stdio.h>
#include <string.h>

static unsigned plane_count;

void each_plane(const char *format)
{
	for (unsigned plane = 1; plane <= plane_count; plane++) {
		char line[128], *mark;

		snprintf(line, sizeof(line), "%s", format);
		while ((mark = strchr(line, '#')))
			*mark = (char)('0' + plane);
		fake_do("%s", line);
	}
}

static void add_chassis(const char *name)
{
	for (unsigned u = 1; u <= plane_count; u++) {
		fake_do("node switch %s/U%u 16", name, u);
		fake_do("system %s/U%u %s/U1", name, u, name);
		fake_do("device-id %s/U%u 0xd2f4", name, u);
		fake_do("silence %s/U%u lid-smps", name, u);
		fake_do("node sharp %s/U%u/AN", name, u);
		fake_do("cable %s/U%u:15 %s/U%u/AN", name, u, name, u);
	}
	for (unsigned u = 1; u <= plane_count; u++) {
		fake_do("cable %s/U%u:13 %s/U%u:14", name, u, name,
			u % plane_count + 1);
		fake_do("design %s/U%u:13 1 NDR", name, u);
	}
	fake_do("node router %s/U2/RT", name);
	fake_do("system %s/U2/RT %s/U1", name, name);
	fake_do("cable %s/U2:16 %s/U2/RT", name, name);
	fake_do("design %s/U2:16 1 XDR", name);
}

static void cable_leaf(unsigned leaf, unsigned u, unsigned shift)
{
	for (unsigned port = 1; port <= 6; port++) {
		if (port <= 2)
			fake_do("cable leaf%u/U%u:%u host%u:%u", leaf, u,
				port + shift, 2 * leaf + port - 2, u);
		else
			fake_do("cable leaf%u/U%u:%u spine%u/U%u:%u", leaf, u,
				port + shift, (port - 1) / 2, u,
				2 * leaf - port % 2 + shift);
		fake_do("design leaf%u/U%u:%u %u XDR", leaf, u, port + shift,
			4 / plane_count);
	}
}

void build_chassis_tree(unsigned planes, unsigned quirks)
{
	static const char *const names[] = { "leaf1", "leaf2", "leaf3",
					     "spine1", "spine2" };

	new_world();
	plane_count = planes;
	fake_do("speed XDR");
	for (unsigned host = 1; host <= 6; host++) {
		fake_do("node hca host%u %u", host, planes);
		if (!(quirks & OWN_LIDS))
			fake_do("planes host%u", host);
	}
	for (size_t i = 0; i < IBS_ARRAY_SIZE(names); i++)
		add_chassis(names[i]);
	for (unsigned leaf = 1; leaf <= 3; leaf++)
		for (unsigned u = 1; u <= planes; u++)
			cable_leaf(leaf, u, quirks & SHIFTED ? u - 1 : 0);
	fake_do("sm leaf1/U2 master 1");
	fake_do("sm leaf3/U2 standby");
}
