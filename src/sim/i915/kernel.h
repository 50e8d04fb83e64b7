/*
 * The kernel's side: clients, their objects and contexts, and the requests that they submit.
 * Everything here is used with kernel_lock held. Ioctl handlers return 0 or a negative errno.
 */
#pragma once

#include "sim/gpu/gpu.h"

#include <i915_drm.h>
#include <pthread.h>

enum { PAGE_BYTES = 4096, RENDER_TIMESTAMP = 0x2358 };

extern pthread_mutex_t kernel_lock;

/* Ids start at 1, and the lowest free one is reused, as in the kernel. */
struct id_table {
	void **entries;
	uint32_t capacity, first_free;
};

/* 0 when out of memory. */
uint32_t id_table_add(struct id_table *table, void *entry);
void *id_table_find(const struct id_table *table, uint32_t id);
void *id_table_remove(struct id_table *table, uint32_t id);

struct object {
	unsigned references;
	uint8_t *memory;
	uint64_t size;
	bool is_userptr, read_only, is_pinned;
	uint64_t last_request;
};

struct context {
	unsigned references;
	struct client *client; /* NULL once it is closed. */
	uint32_t engine_count; /* Of its engine map; 0 without one. */
	bool recoverable, persistent, banned;
	uint32_t hangs, lost_batches;
	struct gpu_state state;
};

/* An open render node. */
struct client {
	struct id_table objects, contexts;
	struct context *default_context;
	uint32_t address_spaces;
	unsigned ban_score;
	uint64_t hung_ns;
};

struct request {
	struct request *next;
	uint64_t number;
	struct context *context;
	bool has_thread;
	struct gpu_job job;
	struct object **objects; /* One for each of the job's bindings. */
};

/* ioctl.c */
/* Whether the ioctl that is to fail, if any, exists. Says so if not. */
bool failing_ioctl_exists(void);
struct client *client_open(void);
void client_close(struct client *client);
int client_ioctl(struct client *client, unsigned long request, void *argument);
/* Says why, and returns -error. */
#define refuse(error, ...) (complain("refused", __VA_ARGS__), -(error))

/* gem.c */
void object_release(struct object *object);
/* As the kernel does before the GPU or an ioctl uses its pages. */
int object_pin(struct object *object);
int gem_create(struct client *client, void *argument);
int gem_userptr(struct client *client, void *argument);
int gem_close(struct client *client, void *argument);
int gem_mmap(struct client *client, void *argument);
int gem_set_domain(struct client *client, void *argument);
int gem_sw_finish(struct client *client, void *argument);
int gem_set_tiling(struct client *client, void *argument);
int gem_busy(struct client *client, void *argument);
int gem_wait(struct client *client, void *argument);

/* context.c */
struct context *context_new(struct client *client);
struct context *context_find(struct client *client, uint32_t id);
void context_release(struct context *context);
/* The owner has let go of it. */
void context_close(struct context *context);
int context_create(struct client *client, void *argument);
int context_destroy(struct client *client, void *argument);
int context_get_param(struct client *client, void *argument);
int context_set_param(struct client *client, void *argument);
int context_reset_stats(struct client *client, void *argument);

/* execbuffer.c */
int gem_execbuffer(struct client *client, void *argument);
void request_free(struct request *request);

/* engine.c */
int engine_submit(struct request *request);
bool engine_uses(const struct object *object);
/* For the requests so far. Drops the lock meanwhile. A negative timeout never expires. */
bool engine_wait(const struct object *object, int64_t timeout_ns);
/* For a banned context: stops its batches, and waits until their memory is left alone. */
void engine_cancel(struct context *context);
void engine_forget_after_fork(void);

/* perf.c */
int perf_add_config(struct client *client, void *argument);
int perf_remove_config(struct client *client, void *argument);
int perf_open(struct client *client, void *argument);
void perf_describe(const struct context *context, struct counting *counting);
void perf_close(void);
void perf_power_off(void);

/* preload.c: a descriptor for a client, or with NULL for the perf stream; otherwise a negative errno. */
int descriptor_open(struct client *client, bool close_on_exec);
