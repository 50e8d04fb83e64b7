#include "core/memory/mem.h"
#include "core/queue/counters.h"
#include "core/queue/queue.h"

#include <stdlib.h>

enum { LARGEST_POOLED_BYTES = 1024, MOST_SPARE_COMMANDS = 4 * BATCH_MAX_COMMANDS };

static struct command *take_spare(struct command_pool *pool, size_t bytes)
{
	lock_acquire(&pool->lock);
	struct list *link = pool->spares;
	if (link) {
		pool->spares = link->next;
		pool->count--;
	}
	lock_release(&pool->lock);
	struct command *spare = link ? CONTAINER_OF(link, struct command, link) : NULL;
	if (spare && spare->later)
		prefetch_for_writing(spare->later, bytes);
	return spare;
}

/* A spare that is too small is replaced, so a pool's commands grow to what its queue needs. */
static struct command *allocate(struct command_pool *pool, size_t bytes)
{
	bool pooled = bytes <= LARGEST_POOLED_BYTES;
	struct command *command = pooled ? take_spare(pool, bytes) : NULL;
	if (command && (size_t)command->lines * CACHE_LINE_BYTES >= bytes)
		return command;
	free(command);
	size_t lines = divide_up(bytes, CACHE_LINE_BYTES);
	if ((command = malloc(lines * CACHE_LINE_BYTES)))
		command->lines = pooled ? lines : 0;
	return command;
}

struct command *command_create(struct queue *queue, enum command_kind kind, const struct command_hooks *hooks,
                               size_t payload_bytes)
{
	static const struct command_hooks no_hooks;
	struct command *command =
		payload_bytes < SIZE_MAX / 2 ? allocate(&queue->pool, sizeof *command + payload_bytes) : NULL;
	if (!command)
		return NULL;
	/* A copy, because GCC clears a struct of this size with an instruction that is slow to start. */
	static const struct command blank = { .hooks = &no_hooks };
	uint8_t lines = command->lines;
	memcpy(command, &blank, sizeof blank);
	command->lines = lines;
	command->kind = kind;
	command->payload_bytes = payload_bytes;
	if (hooks)
		command->hooks = hooks;
	if (queue->counters && !counts_create(queue, &command->counts)) {
		free(command);
		return NULL;
	}
	return command;
}

struct held_mems {
	cl_uint count;
	struct mem *mems[];
};

static void release_held(struct command *command, struct unref_batch *batch)
{
	const struct held_mems *held = command_payload(command);
	for (cl_uint i = 0; i < held->count; i++)
		object_unref_later(&held->mems[i]->base, batch);
}

struct command *command_create_holding(struct queue *queue, struct mem *const *mems, cl_uint count)
{
	static const struct command_hooks hooks = { .release = release_held };
	struct command *command = command_create(queue, COMMAND_NOTHING, &hooks,
	                                         sizeof(struct held_mems) + count * sizeof(struct mem *));
	if (!command)
		return NULL;
	struct held_mems *held = command_payload(command);
	held->count = 0;
	for (cl_uint i = 0; i < count; i++) {
		if (mems[i]) {
			object_ref(&mems[i]->base);
			held->mems[held->count++] = mems[i];
		}
	}
	return command;
}

enum counting command_counting(const struct command *command)
{
	return command->counts ? command->counts->set->counting : COUNTING_OFF;
}

size_t command_bytes(const struct command *command)
{
	switch (command->kind) {
	case COMMAND_COPY: return extent_bytes(((const struct copy *)command_payload(command))->extent);
	case COMMAND_FILL: return extent_bytes(((const struct fill *)command_payload(command))->extent);
	default: return 0;
	}
}

void command_run_on_host(struct command *command, size_t first, size_t end, bool streaming)
{
	if (command->kind == COMMAND_COPY)
		copy_run(command_payload(command), first, end, streaming);
	else if (command->kind == COMMAND_FILL)
		fill_run(command_payload(command), first, end, streaming);
	else if (command->kind == COMMAND_CALL)
		command->hooks->call(command);
}

void commands_release_payloads(struct command *const *commands, unsigned count)
{
	struct unref_batch batch;
	batch.count = 0;
	for (unsigned i = 0; i < count; i++)
		if (commands[i]->hooks->release)
			commands[i]->hooks->release(commands[i], &batch);
	unref_batch_flush(&batch);
}

void command_discard(struct command *command)
{
	commands_release_payloads(&command, 1);
	if (command->counts)
		counts_destroy(command->counts);
	if (command->event)
		object_unref(&command->event->base);
	free(command);
}

static void free_chain(struct list *link)
{
	for (struct list *next; link; link = next) {
		next = link->next;
		free(CONTAINER_OF(link, struct command, link));
	}
}

void command_pool_return(struct command_pool *pool, struct command *const *commands, unsigned count)
{
	struct list *first = NULL, *last = NULL;
	struct prefetch_chain chain;
	unsigned kept = 0;
	for (unsigned i = 0; i < count; i++) {
		struct command *command = commands[i];
		if (!command->lines) {
			if (!command->is_borrowed)
				free(command);
			continue;
		}
		command->later = NULL;
		command->link.next = NULL;
		prefetch_chain_add(&chain, kept++, command);
		*(last ? &last->next : &first) = &command->link;
		last = &command->link;
	}
	if (!kept)
		return;
	lock_acquire(&pool->lock);
	bool wanted = pool->count < MOST_SPARE_COMMANDS;
	if (wanted) {
		last->next = pool->spares;
		pool->spares = first;
		pool->count += kept;
	}
	lock_release(&pool->lock);
	if (!wanted)
		free_chain(first);
}

void command_pool_fini(struct command_pool *pool)
{
	free_chain(pool->spares);
}
