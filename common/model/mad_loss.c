#include "model/mad_loss.h"

#include <math.h>

/* A large fabric asks ten million questions a day. */
#define NEGLIGIBLE_CHANCE 1e-9
/* So that a dead node is found in the end, whatever is measured. */
#define HIGHEST_SHARE 0.9

unsigned ibs_attempts_beyond_loss(double share)
{
	if (share <= 0)
		return 1;
	return (unsigned)ceil(log(NEGLIGIBLE_CHANCE) /
			      log(fmin(share, HIGHEST_SHARE)));
}
