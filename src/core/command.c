#include "core/counters.h"
#include "core/queue.h"

#include <stdlib.h>

enum { POOLED_PAYLOAD_BYTES = 448, MOST_SPARE_COMMANDS = 4 * BATCH_MAX_COMMANDS };

static struct command *take_spare(struct command_pool *pool)
{
	lock_acquire(&pool->lock);
	struct list *spare = pool->spare;
	if (spare) {
		pool->spare = spare->next;
		pool->count--;
	}
	lock_release(&pool->lock);
	return spare ? CONTAINER_OF(spare, struct command, link) : NULL;
}

struct command *command_create(struct queue *queue, enum command_kind kind, const struct command_hooks *hooks,
                               size_t payload_bytes)
{
	static const struct command_hooks no_hooks;
	bool pooled = payload_bytes <= POOLED_PAYLOAD_BYTES;
	struct command *command = pooled ? take_spare(&queue->pool) : NULL;
	if (!command && payload_bytes < SIZE_MAX / 2)
		command = malloc(sizeof *command + max_u64(payload_bytes, POOLED_PAYLOAD_BYTES));
	if (!command)
		return NULL;
	*command = (struct command){ .hooks = hooks ? hooks : &no_hooks, .kind = kind, .pooled = pooled };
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
	unsigned kept = 0;
	while (count--) {
		if (!commands[count]->pooled) {
			free(commands[count]);
			continue;
		}
		commands[count]->link.next = first;
		first = &commands[count]->link;
		if (!kept++)
			last = first;
	}
	if (!last)
		return;
	lock_acquire(&pool->lock);
	bool wanted = pool->count < MOST_SPARE_COMMANDS;
	if (wanted) {
		last->next = pool->spare;
		pool->spare = first;
		pool->count += kept;
	}
	lock_release(&pool->lock);
	if (!wanted)
		free_chain(first);
}

void command_pool_fini(struct command_pool *pool)
{
	free_chain(pool->spare);
}
