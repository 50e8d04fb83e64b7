#include "trace/rank.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

static bool read_rank(const char *variable, uint64_t *rank)
{
	const char *text = getenv(variable);
	if (!text || !*text || text[strspn(text, "0123456789")] || strlen(text) > MOST_DIGITS)
		return false;
	*rank = strtoull(text, NULL, 10);
	return true;
}

bool find_rank(uint64_t *rank)
{
	/* Slurm numbers the batch script too, which is no rank. */
	return read_rank("OMPI_COMM_WORLD_RANK", rank) || read_rank("PMIX_RANK", rank) ||
	       read_rank("PMI_RANK", rank) || (getenv("SLURM_STEP_ID") && read_rank("SLURM_PROCID", rank));
}
