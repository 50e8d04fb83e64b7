#include "layer/profile/queues.h"

#include "layer/handle_map.h"
#include "util/macros.h"

#include <stdlib.h>

enum { MOST_RETIRED = 1024 };

struct lock queues_lock;

static struct handle_map queues;
static struct list retired = { &retired,
	                       &retired }; /* Those that the program has released, the oldest first. */
static size_t retired_count;

static void describe(struct layer_queue *queue)
{
	cl_device_id device = NULL;
	cl_platform_id platform = NULL;
	cl_device_type type = 0;
	cl_command_queue_properties flags = 0;
	driver.clGetCommandQueueInfo(queue->handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
	driver.clGetCommandQueueInfo(queue->handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
	driver.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
	driver.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
	driver.clGetDeviceInfo(device, CL_DEVICE_NAME, DEVICE_TEXT_BYTES - 1, queue->model, NULL);
	driver.clGetDeviceInfo(device, CL_DRIVER_VERSION, DEVICE_TEXT_BYTES - 1, queue->driver_version, NULL);
	driver.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof queue->compute_units,
	                       &queue->compute_units, NULL);
	driver.clGetDeviceInfo(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof queue->resolution_ns,
	                       &queue->resolution_ns, NULL);
	driver.clGetPlatformInfo(platform, CL_PLATFORM_NAME, DEVICE_TEXT_BYTES - 1, queue->driver, NULL);
	queue->device = type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
	queue->is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

void queue_add_stream(struct layer_queue *queue)
{
	struct trace_record record = {
		.device = queue->device,
		.model = queue->model,
		.driver = queue->driver,
		.driver_version = queue->driver_version,
		.compute_units = queue->compute_units,
	};
	trace_name_queue(record, queue->number, queue->stream_count++);
}

static void retire(struct layer_queue *queue)
{
	queue->references = 0;
	if (!list_is_empty(&queue->retired_link))
		return;
	list_append(&retired, &queue->retired_link);
	retired_count++;
}

static void free_queue(struct layer_queue *queue)
{
	free(queue->properties);
	free(queue);
}

static void drop_oldest_retired(void)
{
	for (struct list *link = retired.next, *next; retired_count > MOST_RETIRED && link != &retired;
	     link = next) {
		struct layer_queue *queue = CONTAINER_OF(link, struct layer_queue, retired_link);
		next = link->next;
		if (queue->pending_count || queue->is_collecting)
			continue;
		if (handle_map_get(&queues, queue->handle) == queue)
			handle_map_set(&queues, queue->handle, NULL);
		list_remove(link);
		retired_count--;
		free_queue(queue);
	}
}

struct layer_queue *queue_add(cl_command_queue handle, bool hides_profiling, cl_queue_properties *properties,
                              size_t property_bytes)
{
	static atomic_uint count;
	struct layer_queue *queue = calloc(1, sizeof *queue);
	if (queue) {
		queue->handle = handle;
		queue->number = ++count;
		queue->references = 1;
		queue->hides_profiling = hides_profiling;
		queue->properties = properties;
		queue->property_bytes = property_bytes;
		list_init(&queue->retired_link);
		list_init(&queue->busy_link);
		list_init(&queue->pending);
		describe(queue);
		queue_add_stream(queue);
	}
	lock_acquire(&queues_lock);
	struct layer_queue *former = handle_map_get(&queues, handle);
	if (former)
		retire(former);
	bool is_added = handle_map_set(&queues, handle, queue) && queue;
	drop_oldest_retired();
	lock_release(&queues_lock);
	if (is_added)
		return queue;
	free(properties);
	free(queue);
	return NULL;
}

struct layer_queue *queue_find(cl_command_queue handle)
{
	lock_acquire(&queues_lock);
	struct layer_queue *queue = handle_map_get(&queues, handle);
	lock_release(&queues_lock);
	return queue;
}

struct layer_queue *queue_find_or_add(cl_command_queue handle)
{
	if (!is_recorded(handle))
		return NULL;
	struct layer_queue *queue = queue_find(handle);
	cl_uint references;
	if (queue || driver.clGetCommandQueueInfo(handle, CL_QUEUE_REFERENCE_COUNT, sizeof references,
	                                          &references, NULL))
		return queue;
	return queue_add(handle, false, NULL, 0);
}

void queue_retained(struct layer_queue *queue)
{
	lock_acquire(&queues_lock);
	queue->references++;
	retired_count -= !list_is_empty(&queue->retired_link);
	list_remove(&queue->retired_link);
	lock_release(&queues_lock);
}

bool queue_released(struct layer_queue *queue)
{
	lock_acquire(&queues_lock);
	bool is_last = queue->references <= 1;
	if (is_last)
		retire(queue);
	else
		queue->references--;
	lock_release(&queues_lock);
	return is_last;
}

void queues_forget(void)
{
	queues_lock = (struct lock){ 0 };
	queues = (struct handle_map){ 0 };
	list_init(&retired);
	retired_count = 0;
}
