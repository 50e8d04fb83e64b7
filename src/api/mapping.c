/* Maps and unmaps. They move nothing, unless the object is a copy of the application's memory. */
#include "api/enqueue.h"
#include "api/mem_checks.h"

static void release_update(struct command *command, struct unref_batch *batch)
{
	const struct mapping *mapping = command_payload(command);
	object_unref_later(&mapping->object.mem->base, batch);
}

/* Only the rows that differ, as the application's memory may be read-only. */
static void update_host_rows(struct command *command)
{
	const struct mapping *mapping = command_payload(command);
	const struct surface *to = &mapping->host, *from = &mapping->object;
	for (size_t z = 0; z < mapping->extent.depth; z++) {
		for (size_t y = 0; y < mapping->extent.height; y++) {
			char *row = to->address + z * to->slice_pitch + y * to->row_pitch;
			const char *source = from->address + z * from->slice_pitch + y * from->row_pitch;
			if (memcmp(row, source, mapping->extent.width) != 0)
				memcpy(row, source, mapping->extent.width);
		}
	}
}

static cl_int enqueue_host_update(const struct enqueue *call, const struct mapping *mapping)
{
	static const struct command_hooks hooks = { .call = update_host_rows, .release = release_update };
	struct command *command = command_create(call->queue, COMMAND_CALL, &hooks, sizeof *mapping);
	if (command) {
		memcpy(command_payload(command), mapping, sizeof *mapping);
		object_ref(&mapping->object.mem->base);
	}
	return enqueue_command(call, command);
}

static bool may_be_written(cl_map_flags flags)
{
	return flags != CL_MAP_READ;
}

cl_int enqueue_map(struct enqueue *call, const struct mapping *mapping)
{
	struct mem *mem = mapping->object.mem;
	cl_int error = check_map_flags(mapping->flags);
	if (!error && mapping->flags & CL_MAP_READ)
		error = check_host_may_read(mem);
	if (!error && mapping->flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
		error = check_host_may_write(mem);
	if (error || (error = mem_add_mapping(mem, mapping)))
		return error;
	call->mapping = mapping;
	if ((error = mem_is_a_copy(mem) ? enqueue_host_update(call, mapping)
	                                : enqueue_holding(call, &mem, 1)))
		mem_remove_mapping(mem, mapping->host.address, &(struct mapping){ 0 });
	return error;
}

cl_int enqueue_unmap(struct enqueue *call, struct mem *mem, const void *address)
{
	struct mapping mapping;
	if (!mem_remove_mapping(mem, address, &mapping))
		return api_error(CL_INVALID_VALUE, "%p is not an open mapping of the memory object", address);
	call->mapping = &mapping;
	cl_int error =
		mem_is_a_copy(mem) && may_be_written(mapping.flags)
			? enqueue_copy(call, &(struct copy){ mapping.object, mapping.host, mapping.extent })
			: enqueue_holding(call, &mem, 1);
	call->mapping = NULL;
	if (error)
		mem_add_mapping(mem, &mapping);
	return error;
}
