#include "core/queue/tracing.h"

#include "core/queue/counters.h"
#include "core/queue/launch.h"
#include "core/queue/queue.h"
#include "trace/command_class.h"
#include "util/cl_status.h"
#include "util/word_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The two clocks drift apart by well under a microsecond in this time. */
enum { RESAMPLE_NS = 10 * 1000 * 1000 };

static struct command_class classify(const struct command *command)
{
	if (command->kind == COMMAND_KERNEL)
		return (struct command_class){ kernel_title(command_launch(command)->info), TRACE_KERNEL };
	if (command->type == CL_COMMAND_COMMAND_BUFFER_KHR)
		return (struct command_class){ "command buffer", TRACE_SYNC };
	return command_class_of(command->type);
}

/* A sub-device is named by its CPUs, as in "cpu:0-3+8". */
static void name_device(char *name, size_t size, const struct device *device)
{
	size_t length = snprintf(name, size, "%s", device->info.type & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu");
	const struct counter_ops *ops = device->counter_ops;
	if (!device->parent || !ops || !ops->has_part)
		return;
	char joint = ':';
	for (unsigned first = 0, count = ops->part_count(device); first < count && length < size; first++) {
		if (!ops->has_part(device, first))
			continue;
		unsigned last = first;
		while (last + 1 < count && ops->has_part(device, last + 1))
			last++;
		length += snprintf(name + length, size - length, last == first ? "%c%u" : "%c%u-%u", joint,
		                   first, last);
		joint = '+';
		first = last;
	}
}

enum { FAULT_NAMES_BYTES = 128 };

struct choice {
	struct device *device;
	cl_counter_chronocl ids[SET_MAX_COUNTERS];
	unsigned count;
	char fault[FAULT_NAMES_BYTES + COUNTER_REASON_BYTES + 2]; /* The first. */
};

static void leave_out(struct choice *choice, const char *name, const char *reason)
{
	if (!choice->fault[0])
		snprintf(choice->fault, sizeof choice->fault, "%.*s: %s", FAULT_NAMES_BYTES, name, reason);
}

static void choose(struct choice *choice, const struct counter *counter)
{
	for (unsigned i = 0; i < choice->count; i++)
		if (choice->ids[i] == counter->id)
			return;
	char reason[COUNTER_REASON_BYTES];
	if (!counter_available(counter, choice->device, reason))
		leave_out(choice, counter->spec.name, reason);
	else if (choice->count == SET_MAX_COUNTERS)
		leave_out(choice, counter->spec.name, "there are too many");
	else
		choice->ids[choice->count++] = counter->id;
}

static void choose_by_name(struct choice *choice, const char *name)
{
	const struct counter *counter;
	cl_counter_chronocl listed[DIRECTORY_MAX_COUNTERS];
	size_t count = 0;
	bool found = false;
	if (strcmp(name, ALL_EXACT_COUNTERS) != 0) {
		if ((found = !device_find_counter(choice->device, name, &counter)))
			choose(choice, counter);
	} else if (!device_list_counters(choice->device, listed, &count)) {
		for (size_t i = 0; i < count; i++) {
			counter = counter_from_id(listed[i]);
			if (counter->spec.flags & CL_COUNTER_EXACT_CHRONOCL) {
				choose(choice, counter);
				found = true;
			}
		}
	}
	if (!found)
		leave_out(choice, name, "the device has no such counter");
}

/* Leaves out those with the flags that are the provider's, or anyone's for NULL. False if none is. */
static bool drop(struct choice *choice, const struct counter_provider *provider,
                 cl_counter_flags_chronocl flags, const char *reason)
{
	char names[FAULT_NAMES_BYTES] = "";
	unsigned kept = 0;
	for (unsigned i = 0; i < choice->count; i++) {
		const struct counter *counter = counter_from_id(choice->ids[i]);
		size_t used = strlen(names);
		if ((provider && counter->provider != provider) || (counter->spec.flags & flags) != flags)
			choice->ids[kept++] = counter->id;
		else
			snprintf(names + used, sizeof names - used, "%s%s", used ? "," : "",
			         counter->spec.name);
	}
	if (kept == choice->count)
		return false;
	choice->count = kept;
	leave_out(choice, names, reason);
	return true;
}

/* What cannot be counted is left out, with one warning for the process. */
static void choose_counters(struct queue *queue)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;
	struct choice choice = { .device = queue->device };
	for (struct word_list names = { .rest = secure_getenv(COUNTERS_VARIABLE) }; word_list_next(&names);)
		choose_by_name(&choice, names.word);
	while (choice.count) {
		struct counter_refusal refusal = { 0 };
		cl_int error = queue_set_counters(queue, choice.ids, choice.count, false, &refusal);
		if (!error)
			break;
		const char *reason = refusal.reason ? refusal.reason : cl_status_name(error);
		if (!drop(&choice, refusal.provider, CL_COUNTER_HARDWARE_CHRONOCL, reason))
			drop(&choice, refusal.provider, 0, reason);
	}
	if (choice.fault[0] && !atomic_flag_test_and_set(&warned))
		fprintf(stderr, "chronocl: the trace leaves out %s\n", choice.fault);
}

/* Spans on one track may not overlap, so each stream has its own. */
static void name_track(struct stream *stream)
{
	const struct queue *queue = stream->queue;
	const struct queue_trace *trace = &queue->trace;
	unsigned index = stream - queue->streams;
	stream->trace.track = trace_queue_track(trace->number, index);
	struct trace_record record = {
		.device = trace->device,
		.model = device_root(queue->device)->info.name,
		.driver = TRACE_OWN_DRIVER,
		.driver_version = CHRONOCL_VERSION,
		.compute_units = queue->device->info.max_compute_units,
	};
	trace_name_queue(record, trace->number, index);
}

void trace_queue_created(struct queue *queue)
{
	static atomic_uint queues;
	queue->trace.number = ++queues;
	name_device(queue->trace.device, sizeof queue->trace.device, queue->device);
	choose_counters(queue);
	name_track(queue->streams);
}

void trace_command_enqueued(struct queue *queue, struct command *command)
{
	if (!command->queued_ns)
		command->queued_ns = clock_now_ns(queue->device->clock);
	command->trace_flow = trace_new_flow();
}

static void follow_clock(struct stream *stream, uint64_t now_ns)
{
	struct stream_trace *trace = &stream->trace;
	uint64_t device_ns, host_ns;
	if ((trace->sampled_ns && now_ns < trace->sampled_ns + RESAMPLE_NS) ||
	    !clock_sample(stream->queue->device->clock, &device_ns, &host_ns))
		return;
	trace->sampled_ns = device_ns;
	trace->to_host_ns = host_ns - device_ns;
}

static size_t gather_counters(const struct counts *counts, struct trace_counter counters[SET_MAX_COUNTERS])
{
	size_t known = 0;
	for (unsigned i = 0; counts && i < counts->count; i++) {
		counters[known] = (struct trace_counter){ counts->set->counters[i]->spec.name,
			                                  counts_value(counts, i, NULL) };
		known += counters[known].value != CL_COUNTER_NO_VALUE_CHRONOCL;
	}
	return known;
}

enum { MOST_TRACED_BUFFERS = 32, NUMBER_BYTES = 21 };

struct launch_texts {
	char global[3 * NUMBER_BYTES], local[3 * NUMBER_BYTES], buffers[MOST_TRACED_BUFFERS * NUMBER_BYTES];
};

static void describe_launch(struct trace_record *record, const struct launch *launch,
                            struct launch_texts *texts)
{
	const struct ndrange *range = launch_traced_range(launch);
	const uint64_t local[] = { range->local_size[0], range->local_size[1], range->local_size[2] };
	record->global_size = trace_join_numbers(texts->global, range->global_size, range->work_dim, 'x');
	record->local_size = trace_join_numbers(texts->local, local, range->work_dim, 'x');
	uint64_t sizes[MOST_TRACED_BUFFERS];
	size_t count = 0;
	for (uint32_t i = 0; i < launch->mem_count && count < MOST_TRACED_BUFFERS; i++)
		if (launch_mems(launch)[i])
			sizes[count++] = launch_mems(launch)[i]->size;
	record->buffer_sizes = count ? trace_join_numbers(texts->buffers, sizes, count, ',') : NULL;
	record->program = launch->code->id;
	record->variant = launch->code->ops->variant ? launch->code->ops->variant(launch) : NULL;
}

/* Viewers draw these as a track for each counter, which has a command's value while it runs. */
static void write_counter_steps(const struct stream *stream, const struct trace_record *command,
                                struct trace_counter *counters)
{
	char name[48];
	unsigned index = stream - stream->queue->streams;
	snprintf(name, sizeof name, index ? "Queue %u, stream %u" : "Queue %u", stream->queue->trace.number,
	         index + 1);
	for (int is_end = 0; is_end < 2; is_end++) {
		for (size_t i = 0; is_end && i < command->counter_count; i++)
			counters[i].value = 0;
		trace_write(&(struct trace_record){ .kind = TRACE_COUNTER_STEP,
		                                    .name = name,
		                                    .track = command->track,
		                                    .start_ns = stream->trace.last_end_ns -
		                                                (is_end ? 0 : command->duration_ns),
		                                    .counters = counters,
		                                    .counter_count = command->counter_count });
	}
}

static bool counts_anything(const struct trace_record *record)
{
	for (size_t i = 0; i < record->counter_count; i++)
		if (record->counters[i].value)
			return true;
	return false;
}

void trace_command_retired(const struct submission *submission, const struct command *command, cl_int status,
                           uint64_t start_ns, uint64_t end_ns)
{
	/* A replay that has run is in the trace as its commands. */
	if (!command->trace_flow || (command->kind == COMMAND_REPLAY && !status))
		return;
	struct stream *stream = submission->stream;
	const struct queue *queue = stream->queue;
	if (!stream->trace.track)
		name_track(stream);
	if (status)
		start_ns = end_ns = clock_now_ns(queue->device->clock);
	follow_clock(stream, end_ns);
	uint64_t submit_ns = status ? start_ns : min_u64(submission->submit_ns, start_ns);
	struct stream_trace *trace = &stream->trace;
	struct command_class class = classify(command);
	struct trace_counter counters[SET_MAX_COUNTERS];
	struct trace_record record = {
		.kind = class.kind,
		.name = class.name,
		.track = trace->track,
		/* A new sample of the clocks must not make neighbours overlap. */
		.start_ns = max_u64(start_ns + trace->to_host_ns, trace->last_end_ns),
		.duration_ns = end_ns - start_ns,
		.flow = command->trace_flow,
		.device = queue->trace.device,
		.queued_ns = start_ns - min_u64(command->queued_ns, submit_ns),
		.submit_ns = start_ns - submit_ns,
		.bytes = command_bytes(command),
		.status = status,
		.counters = counters,
		.counter_count = status ? 0 : gather_counters(command->counts, counters),
	};
	trace->last_end_ns = record.start_ns + record.duration_ns;
	struct launch_texts texts;
	if (command->kind == COMMAND_KERNEL)
		describe_launch(&record, command_launch(command), &texts);
	trace_write(&record);
	if (counts_anything(&record))
		write_counter_steps(stream, &record, counters);
}
