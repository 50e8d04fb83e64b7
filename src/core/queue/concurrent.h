/*
 * The dependencies in a queue whose commands run side by side. Order implies nothing there, so a marker, a
 * barrier or an event holds a command up until what it stands for has retired.
 */
#pragma once

#include "core/queue/queue.h"

/* These two need the queue's lock. The second is for a command that no longer waits for events. */
void concurrent_add(struct queue *queue, struct command *command);
void concurrent_unblock(struct queue *queue, struct command *command);

/*
 * Moves the stream's share of the ready commands to its own list; with a goal, only one that the goal waits
 * for. If there is none, the stream is no longer the caller's to run, and the queue may be gone.
 */
bool concurrent_take(struct stream *stream, const struct event *goal);

/* Its commands have retired, and it is not in flight. */
void concurrent_retire(const struct submission *submission);
