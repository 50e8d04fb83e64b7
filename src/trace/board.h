/*
 * Memory that `chronocl profile` shares with the processes it records. Their threads show on it which kernel
 * they run, so the tool can sample them from outside, and name a kernel that never ended. It lasts for one
 * run, and its layout may change with any release.
 */
#pragma once

#include "util/span.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Has a path at which the board can be opened. */
#define BOARD_VARIABLE "CHRONOCL_BOARD"

enum { BOARD_SEATS = 4096 };

enum board_wish {
	BOARD_WANTS_LINES = 1 << 0,   /* Programs are built with lines, and their code is posted. */
	BOARD_WANTS_SAMPLES = 1 << 1, /* No address of posted code is used again. */
};

/* A process from its exec, and the children that it forks, which have its code at the same addresses. */
typedef uint32_t board_family;

struct board_seat {
	_Alignas(128) atomic_int tid;
	int32_t pid;
	board_family family;
	atomic_uint turns; /* Odd while the thread is in the kernel. */
	char kernel[112];
};

/* Followed by the sums, the kernel's name with its terminator, and the JSON of abi/lines.h. */
struct board_code {
	_Atomic uint64_t previous; /* The offset of the code that was posted before, or 0. */
	int32_t pid;
	board_family family;
	uint64_t address, code_bytes;
	uint64_t sum_count, name_bytes, json_bytes;
	uint64_t sums[];
};

struct board {
	char release[32];
	uint64_t bytes, pid_namespace;
	uint32_t wishes; /* enum board_wish */
	atomic_uint families, seats_dealt, codes_refused;
	_Atomic uint64_t used_bytes, newest_code;
	struct board_seat seats[BOARD_SEATS];
};

/* Of the calling process. Ids from another one would mean other threads to the tool. */
uint64_t pid_namespace(void);

/* The rest is for the library. NULL unless the tool records this process. */
extern struct board *tool_board;

void board_attach(void);

static inline bool board_wants(enum board_wish wish)
{
	return tool_board && tool_board->wishes & wish;
}

/* A pair, around a thread's time in a kernel. They need a board. */
struct board_seat *board_enter(const char *kernel);
void board_leave(struct board_seat *seat);

/* Returns the code's zeroed sums, or NULL if the board is full. */
uint64_t *board_post_code(const char *kernel, uintptr_t address, uint64_t code_bytes, uint32_t sum_count,
                          struct span json);
