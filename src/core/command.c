#include "core/counters.h"
#include "core/queue.h"

#include <stdlib.h>

enum { LARGEST_POOLED_BYTES = 1024 };

static struct command *take_spare(struct command_pool *pool, size_t bytes)
{
	lock_acquire(&pool->lock);
	struct command *spare = pool->count ? pool->spares[--pool->count] : NULL;
	const struct command *later =
		pool->count >= PREFETCH_DISTANCE ? pool->spares[pool->count - PREFETCH_DISTANCE] : NULL;
	lock_release(&pool->lock);
	if (later)
		prefetch_for_writing(later, bytes);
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
	*command =
		(struct command){ .hooks = hooks ? hooks : &no_hooks, .kind = kind, .lines = command->lines };
	if (queue->counters && !counts_create(queue, &command->counts)) {
		free(command);
		return NULL;
	}
	return command;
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

void command_release_payload(struct command *command)
{
	if (command->hooks->release)
		command->hooks->release(command);
}

void command_discard(struct command *command)
{
	command_release_payload(command);
	if (command->counts)
		counts_destroy(command->counts);
	if (command->event)
		object_unref(&command->event->base);
	free(command);
}

void command_pool_return(struct command_pool *pool, struct command *const *commands, unsigned count)
{
	struct command *unwanted[BATCH_MAX_COMMANDS];
	unsigned unwanted_count = 0;
	lock_acquire(&pool->lock);
	while (count--) {
		if (commands[count]->lines && pool->count < MOST_SPARE_COMMANDS)
			pool->spares[pool->count++] = commands[count];
		else
			unwanted[unwanted_count++] = commands[count];
	}
	lock_release(&pool->lock);
	while (unwanted_count--)
		free(unwanted[unwanted_count]);
}

void command_pool_fini(struct command_pool *pool)
{
	while (pool->count)
		free(pool->spares[--pool->count]);
}
