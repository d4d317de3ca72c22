#include "model/bridge.h"

#include <string.h>

#include "base/util.h"

static const char *const boards[] = {
	"MT_0000001121", /* B200 */
	"NVD0000000079", /* B300 */
};

static const char vpd_mark[] = "SMDL=SW_MNG";

bool ibs_is_nvswitch_bridge(const char *board_id, const void *vpd,
			    size_t vpd_size)
{
	for (size_t i = 0; board_id && i < IBS_ARRAY_SIZE(boards); i++)
		if (!strcmp(board_id, boards[i]))
			return true;
	return vpd && memmem(vpd, vpd_size, vpd_mark, sizeof(vpd_mark) - 1);
}
