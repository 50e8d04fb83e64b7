/* Makes a finished command into a record of the trace. */
#include "layer/profile/pending.h"

#include "util/macros.h"

enum { SIZES_BYTES = 3 * 21 };

/*
 * Spans on one track may not overlap. Commands that follow each other by the device's clock stay on one, even
 * where a correction of the clocks has pushed them together.
 */
static unsigned take_stream(struct layer_queue *queue, const struct device_stamps *stamps,
                            struct device_stamps *placed)
{
	unsigned index = 0;
	struct stream_end *end = queue->stream_ends;
	while (index < queue->stream_count && stamps->start < end[index].device_ns &&
	       placed->start < end[index].host_ns)
		index++;
	if (index == MOST_STREAMS)
		return MOST_STREAMS - 1;
	if (index == queue->stream_count)
		queue_add_stream(queue);
	uint64_t shift_ns = end[index].host_ns - min_u64(placed->start, end[index].host_ns);
	placed->start += shift_ns;
	placed->end += shift_ns;
	end[index] = (struct stream_end){ stamps->end, placed->end };
	return index;
}

static void add_times(struct trace_record *record, struct layer_queue *queue,
                      const struct host_bounds *bounds, const struct device_stamps *stamps)
{
	record->bad_stamps = stamps ? stamps_fault(stamps, bounds, queue->resolution_ns) : "missing";
	if (record->bad_stamps)
		return;
	struct device_stamps placed = stamps_place(&queue->clock, stamps, bounds, queue->resolution_ns);
	record->track = trace_queue_track(queue->number, take_stream(queue, stamps, &placed));
	record->start_ns = placed.start;
	record->duration_ns = placed.end - placed.start;
	record->queued_ns = placed.start - placed.queued;
	record->submit_ns = placed.start - placed.submit;
}

void record_command(struct layer_queue *queue, const struct pending *command, cl_int status,
                    const struct device_stamps *stamps)
{
	if (!trace_enabled())
		return;
	struct trace_record record = {
		.kind = command->class.kind,
		.name = command->class.name,
		.track = trace_queue_track(queue->number, 0),
		.start_ns = command->bounds.call_start_ns,
		.flow = command->flow,
		.device = queue->device,
		.bytes = command->bytes,
		.status = status,
	};
	if (!status)
		add_times(&record, queue, &command->bounds, stamps);
	char global[SIZES_BYTES], local[SIZES_BYTES];
	if (command->dimensions) {
		record.global_size =
			trace_join_numbers(global, command->global_size, command->dimensions, 'x');
		record.local_size = command->local_size[0] ? trace_join_numbers(local, command->local_size,
		                                                                command->dimensions, 'x')
		                                           : "auto";
	}
	trace_write(&record);
}
