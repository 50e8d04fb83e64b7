#include "core/tracing.h"

#include "core/launch.h"
#include "core/queue.h"

#include <stdio.h>

/* The two clocks drift apart by well under a microsecond in this time. */
enum { RESAMPLE_NS = 10 * 1000 * 1000 };

struct command_class {
	const char *name;
	enum trace_kind kind;
};

#define CLASS(type, name, kind) [CL_COMMAND_##type - CL_COMMAND_NDRANGE_KERNEL] = { name, TRACE_##kind }
static const struct command_class classes[] = {
	CLASS(NATIVE_KERNEL, "native kernel", KERNEL),
	CLASS(READ_BUFFER, "read buffer", TRANSFER),
	CLASS(WRITE_BUFFER, "write buffer", TRANSFER),
	CLASS(COPY_BUFFER, "copy buffer", TRANSFER),
	CLASS(FILL_BUFFER, "fill buffer", TRANSFER),
	CLASS(READ_BUFFER_RECT, "read rectangle", TRANSFER),
	CLASS(WRITE_BUFFER_RECT, "write rectangle", TRANSFER),
	CLASS(COPY_BUFFER_RECT, "copy rectangle", TRANSFER),
	CLASS(READ_IMAGE, "read image", TRANSFER),
	CLASS(WRITE_IMAGE, "write image", TRANSFER),
	CLASS(COPY_IMAGE, "copy image", TRANSFER),
	CLASS(FILL_IMAGE, "fill image", TRANSFER),
	CLASS(COPY_IMAGE_TO_BUFFER, "copy image to buffer", TRANSFER),
	CLASS(COPY_BUFFER_TO_IMAGE, "copy buffer to image", TRANSFER),
	CLASS(MAP_BUFFER, "map buffer", TRANSFER),
	CLASS(MAP_IMAGE, "map image", TRANSFER),
	CLASS(UNMAP_MEM_OBJECT, "unmap", TRANSFER),
	CLASS(MIGRATE_MEM_OBJECTS, "migrate", TRANSFER),
	CLASS(SVM_MEMCPY, "copy SVM", TRANSFER),
	CLASS(SVM_MEMFILL, "fill SVM", TRANSFER),
	CLASS(SVM_MAP, "map SVM", TRANSFER),
	CLASS(SVM_UNMAP, "unmap SVM", TRANSFER),
	CLASS(SVM_MIGRATE_MEM, "migrate SVM", TRANSFER),
	CLASS(SVM_FREE, "free SVM", SYNC),
	CLASS(MARKER, "marker", SYNC),
	CLASS(BARRIER, "barrier", SYNC),
};

static struct command_class classify(const struct command *command)
{
	if (command->kind == COMMAND_KERNEL)
		return (struct command_class){ command_launch(command)->info->name, TRACE_KERNEL };
	size_t index = command->type - CL_COMMAND_NDRANGE_KERNEL;
	if (index < ARRAY_SIZE(classes) && classes[index].name)
		return classes[index];
	return (struct command_class){ "other", TRACE_SYNC };
}

void trace_queue_created(struct queue *queue)
{
	static atomic_uint queues;
	struct queue_trace *trace = &queue->trace;
	unsigned number = ++queues;
	trace->track = TRACE_FIRST_QUEUE_TRACK + number;
	snprintf(trace->device, sizeof trace->device, "%s",
	         queue->device->info.type & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu");
	char label[sizeof trace->device + 32];
	snprintf(label, sizeof label, "Queue %u on %s", number, trace->device);
	trace_write(&(struct trace_record){
		.kind = TRACE_QUEUE,
		.track = trace->track,
		.start_ns = host_time_ns(),
		.label = label,
		.device = trace->device,
		.model = device_root(queue->device)->info.name,
	});
}

void trace_command_enqueued(struct queue *queue, struct command *command)
{
	if (!command->queued_ns)
		command->queued_ns = clock_now_ns(queue->device->clock);
	command->trace_flow = trace_new_flow();
}

static void follow_clock(struct queue *queue, uint64_t now_ns)
{
	struct queue_trace *trace = &queue->trace;
	uint64_t device_ns, host_ns;
	if ((trace->sampled_ns && now_ns < trace->sampled_ns + RESAMPLE_NS) ||
	    !clock_sample(queue->device->clock, &device_ns, &host_ns))
		return;
	trace->sampled_ns = device_ns;
	trace->to_host_ns = host_ns - device_ns;
}

void trace_command_retired(struct queue *queue, const struct command *command, cl_int status,
                           uint64_t start_ns, uint64_t end_ns)
{
	if (!command->trace_flow)
		return;
	if (status)
		start_ns = end_ns = clock_now_ns(queue->device->clock);
	follow_clock(queue, end_ns);
	uint64_t submit_ns = status ? start_ns : min_u64(queue->flight.submit_ns, start_ns);
	struct queue_trace *trace = &queue->trace;
	struct command_class class = classify(command);
	struct trace_record record = {
		.kind = class.kind,
		.name = class.name,
		.track = trace->track,
		/* A new sample of the clocks must not make neighbours overlap. */
		.start_ns = max_u64(start_ns + trace->to_host_ns, trace->last_end_ns),
		.duration_ns = end_ns - start_ns,
		.flow = command->trace_flow,
		.device = trace->device,
		.queued_ns = start_ns - min_u64(command->queued_ns, submit_ns),
		.submit_ns = start_ns - submit_ns,
		.bytes = command_bytes(command),
		.status = status,
	};
	trace->last_end_ns = record.start_ns + record.duration_ns;
	trace_write(&record);
}
