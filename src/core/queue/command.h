/* One enqueued piece of work. It lives from the enqueue call until its batch ends. */
#pragma once

#include "core/memory/transfer.h"
#include "core/queue/event.h"
#include "counters/directory.h"
#include "util/list.h"

enum command_kind {
	COMMAND_NOTHING, /* Markers, barriers, maps and migrations: only their place in the order matters. */
	COMMAND_COPY,    /* The payload is a struct copy. */
	COMMAND_FILL,    /* The payload is a struct fill. */
	COMMAND_KERNEL,  /* The payload is the device's own. */
	COMMAND_CALL,    /* The work is hooks->call, on a host thread. */
	COMMAND_REPLAY,  /* The payload is a struct replay. Copies of the recorded commands do the work. */
};

struct command;

/* Each is optional. */
struct command_hooks {
	void (*call)(struct command *);
	/* The work has run, and the event has its stamps and is about to complete. */
	void (*finish)(struct command *);
	/* Lets go of what the payload holds, whether or not the command ran or was even enqueued. */
	void (*release)(struct command *, struct unref_batch *);
	/* For a replay's copy of the command, which borrows what the payload holds. */
	const struct command_hooks *of_copy;
};

struct command {
	struct list link;
	struct list unretired; /* In a concurrent queue. */
	const struct command_hooks *hooks;
	struct event *event;  /* NULL if nobody can wait for it. */
	cl_command_type type; /* 0 for the marker that clFinish waits on. */
	cl_int error;         /* Set, it fails without running. */
	enum command_kind kind : 8;
	bool follows_all : 1; /* Waits for every earlier command of its queue. */
	bool is_barrier : 1;  /* Every later command waits for it. */
	bool behind_barrier : 1;
	bool is_copy : 1;            /* Of a recorded command, for the replay that follows it in line. */
	bool is_borrowed : 1;        /* Its memory is part of a later command's. */
	bool is_ready : 1;           /* Kept in a concurrent queue only. */
	uint8_t lines;               /* Its size in cache lines, or 0 if it is too large for the pool. */
	uint32_t number;             /* Its place in the order of enqueueing. It wraps. */
	const struct command *later; /* To prefetch: one a few places behind it. */
	struct wait_set *waits;      /* The events that it still waits for, or NULL. */
	struct counts *counts;       /* NULL if its queue had no counters. */
	uint64_t queued_ns;          /* 0 if nobody will read its stamps. */
	uint64_t trace_flow;         /* 0 unless it goes into the trace. */
	size_t payload_bytes;
	_Alignas(16) char payload[];
};

/* The payload is not initialised. hooks may be NULL. Returns NULL if out of memory. */
struct command *command_create(struct queue *queue, enum command_kind kind, const struct command_hooks *hooks,
                               size_t payload_bytes);

/* One that has no work, but keeps these alive until it retires. Null entries are skipped. */
struct command *command_create_holding(struct queue *queue, struct mem *const *mems, cl_uint count);

/* For a command that will not be enqueued after all. */
void command_discard(struct command *command);

static inline void *command_payload(const struct command *command)
{
	return (void *)command->payload;
}

/* What its exact counters need of a kernel. */
enum counting command_counting(const struct command *command);

/* What a copy or a fill writes; 0 for the other kinds. */
size_t command_bytes(const struct command *command);

/* Makes a call, or does a part of a copy or a fill as copy_run() does, on the calling thread. */
void command_run_on_host(struct command *command, size_t first, size_t end, bool streaming);

/* In a burst, commands cross between two CPUs. Each side fetches so many ahead. */
enum { PREFETCH_DISTANCE = 4 };

/* The last few of a series of commands, which are yet to get their `later`. */
struct prefetch_chain {
	struct command *recent[PREFETCH_DISTANCE];
};

/* `index` counts from 0 in each series. */
static inline void prefetch_chain_add(struct prefetch_chain *chain, size_t index, struct command *command)
{
	struct command **recent = &chain->recent[index % PREFETCH_DISTANCE];
	if (index >= PREFETCH_DISTANCE)
		(*recent)->later = command;
	*recent = command;
}

static inline void command_prefetch_later(const struct command *command)
{
	if (command->later)
		prefetch_for_writing(command->later, command->lines * CACHE_LINE_BYTES);
	if (command->event)
		prefetch_for_writing(command->event, sizeof *command->event);
}

/* A queue's spare commands. */
struct command_pool {
	struct lock lock;
	unsigned count;
	struct list *spares; /* Chained by next. */
};

void commands_release_payloads(struct command *const *commands, unsigned count);
/* Takes back commands whose payloads are released. */
void command_pool_return(struct command_pool *pool, struct command *const *commands, unsigned count);
void command_pool_fini(struct command_pool *pool);
