/* The findings of all of a command's processes, folded. */
#pragma once

#include "check/findings/finding.h"

#include <jansson.h>

struct findings {
	struct finding *all; /* In the order in which they were first made. */
	size_t count;
	bool has_checked_launch;
	uint32_t failing; /* A bit for each kind that fails the run. */
	/* What their texts lie in. */
	char **texts;
	size_t text_count;
};

/* findings.c. False after a message. */
bool findings_read(struct findings *findings, const char *log_path);
/* Takes the text. */
const char *findings_keep(struct findings *findings, char *text);
void findings_free(struct findings *findings);

static inline bool finding_fails(const struct findings *findings, const struct finding *finding)
{
	return findings->failing & 1u << finding->kind;
}

/*
 * host_lines.c: gives the host's frames their functions and lines, where the modules have debug information.
 */
void find_host_lines(struct findings *findings);

/*
 * source_files.c: gives the frames of a program's main source the file below the working folder that has
 * their text.
 */
void find_source_files(struct findings *findings);

/* documents.c */
json_t *findings_as_json(const struct findings *findings);
json_t *findings_as_sarif(const struct findings *findings);

#define for_each_frame(frame, findings)                                                                     \
	for (size_t frame##_side = 0; frame##_side < 2 * (findings)->count; frame##_side++)                 \
		for (struct frame *frame##_first =                                                          \
		             (findings)->all[frame##_side / 2].sides[frame##_side % 2].frames,              \
		                  *(frame) = frame##_first;                                                 \
		     (frame) <                                                                              \
		     frame##_first + (findings)->all[frame##_side / 2].sides[frame##_side % 2].frame_count; \
		     (frame)++)
