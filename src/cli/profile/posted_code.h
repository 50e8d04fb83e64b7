/* The kernels' code that processes have posted on the board, and what each of its lines came to. */
#pragma once

#include "abi/counts.h"
#include "cli/profile/sample.h"
#include "cli/report/reader.h"
#include "trace/board.h"

/* Starts as { .board = board, .board_bytes = its size }. */
struct posted_codes {
	const struct board *board;
	uint64_t board_bytes, newest_seen;
	struct posted_code **all;
	size_t count;
	void *by_address;
};

/* Returns whether there were any. */
bool posted_codes_read_new(struct posted_codes *codes);

/* An address outside all kernels counts, for the line that made the call, only if `may_be_call`. */
void posted_codes_add_sample(struct posted_codes *codes, int pid, board_family family,
                             const struct sample *sample, bool may_be_call);

/* What the record of a line is to have. */
struct line_columns {
	bool with_text;
	bool counts[KERNEL_COUNTS];
	const char *event_names[MOST_SAMPLED_EVENTS]; /* NULL for one that was not sampled. */
};

/* Gives a TRACE_LINE record for each line of the code that has samples or counts. */
void posted_codes_visit_lines(struct posted_codes *codes, const struct line_columns *columns,
                              trace_visitor *visit, void *context);
void posted_codes_free(struct posted_codes *codes);
