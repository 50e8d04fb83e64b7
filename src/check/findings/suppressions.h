/* A file of lines such as `race: reduce_*`, each of which describes findings to leave out. */
#pragma once

#include "check/findings/finding.h"

struct suppression {
	enum finding_kind kind; /* FINDING_KINDS for any. */
	const char *pattern;
};

struct suppressions {
	char *text;
	struct suppression *rules;
	size_t count;
};

/* On failure there are no rules, and the message names the file and the cause. */
bool suppressions_load(struct suppressions *suppressions, const char *path, char *message, size_t room);
bool is_suppressed(const struct suppressions *suppressions, const struct finding *finding);
void suppressions_free(struct suppressions *suppressions);
