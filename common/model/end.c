#include "model/end.h"

#include <stdlib.h>

void ibs_end_release(struct ibs_end *end)
{
	free(end->details);
	free(end->track.history);
	end->details = NULL;
	end->track.history = NULL;
}
