/*
 * One bug, as the library reports it and the tool prints it. A finding owns none of its texts, and none is
 * NULL.
 */
#pragma once

#include "check/findings/kinds.h"
#include "util/bytes.h"

#include <stdio.h>

enum { MOST_FRAMES = 16 };

/* In a kernel, or else in the host's `module`. The line is 0 if it is not known. */
struct frame {
	const char *function, *file, *text, *module;
	uint32_t line;
	uint64_t address; /* From the module's start. */
};

struct work_item {
	uint32_t dimensions; /* 0 if there is none. */
	uint64_t global_id[3], local_id[3], group_id[3];
};

/* A race, a missing dependency and an uninitialised value have two. */
struct side {
	const char *what; /* As in "write of 4 bytes". Empty for a side that is not there. */
	struct work_item item;
	uint32_t frame_count; /* The innermost is first. */
	struct frame frames[MOST_FRAMES];
};

struct finding {
	enum finding_kind kind;
	uint64_t count;
	const char *message, *kernel;
	const char *object; /* The name of the argument or variable. */
	bool has_extent;
	int64_t offset;
	uint64_t size; /* The object's. */
	struct side sides[2];
};

/* With empty texts and a count of 1. */
struct finding new_finding(enum finding_kind kind, const char *message);
struct frame *add_frame(struct side *side);

/* The same for repeats of one bug, in any process. */
uint64_t finding_key(const struct finding *finding);
/* The first frame with a line, or else the first. NULL if there is none. */
const struct frame *principal_frame(const struct side *side);

void finding_print(FILE *stream, const struct finding *finding);

/*
 * For the log between the library and the tool, which lasts for one run. A count of 0 says that a kernel was
 * checked.
 */
void finding_write(struct byte_writer *writer, const struct finding *finding);
bool finding_read(struct byte_reader *reader, struct finding *finding);
