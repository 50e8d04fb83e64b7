/*
 * What a work-item has found wrong by itself: an access that it has skipped, or a value that nothing wrote.
 */
#include "abi/image.h"
#include "check/check.h"
#include "check/kernel/kernel.h"
#include "core/memory/image.h"

#include <inttypes.h>

static int64_t coordinate(uint64_t packed, unsigned first, unsigned bits)
{
	return (int64_t)(packed << (64 - first - bits)) >> (64 - bits);
}

static void word_texel(char *message, const struct launch_object *object, const char *subject,
                       const char *name, uint64_t packed)
{
	const size_t *size = ((const struct image *)object->mem)->layout.size;
	int64_t x = coordinate(packed, 0, KERNEL_TEXEL_X_BITS),
		y = coordinate(packed, KERNEL_TEXEL_X_BITS, KERNEL_TEXEL_Y_BITS);
	int64_t z = coordinate(packed, KERNEL_TEXEL_X_BITS + KERNEL_TEXEL_Y_BITS, KERNEL_TEXEL_Z_BITS);
	cl_mem_object_type type = object->mem->type;
	if (type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
		snprintf(message, MESSAGE_BYTES,
		         "%s at (%" PRId64 ", %" PRId64 ", %" PRId64 ") of %s, which is %zu x %zu x %zu",
		         subject, x, y, z, name, size[0], size[1], size[2]);
	else if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
		snprintf(message, MESSAGE_BYTES, "%s at (%" PRId64 ", %" PRId64 ") of %s, which is %zu x %zu",
		         subject, x, type == CL_MEM_OBJECT_IMAGE2D ? y : z, name, size[0], size[1]);
	else
		snprintf(message, MESSAGE_BYTES, "%s at %" PRId64 " of %s, which has %zu texels", subject, x,
		         name, size[0]);
}

static void word_extent(char *message, const struct launch_object *object, const char *subject,
                        const char *name, int64_t offset)
{
	if (object->is_freed)
		snprintf(message, MESSAGE_BYTES, "%s at offset %" PRId64 " of %s, which has been freed",
		         subject, offset, name);
	else if (object->space == VARIABLE_NONE && !object->entry.size)
		snprintf(message, MESSAGE_BYTES,
		         "%s at address %#" PRIx64 ", through %s, which leads into no object", subject,
		         offset, strcmp(name, "memory") != 0 ? name : "a pointer");
	else
		snprintf(message, MESSAGE_BYTES,
		         "%s at offset %" PRId64 " of %s, which has %" PRIu64 " bytes", subject, offset, name,
		         object->entry.size);
}

void report_fault(const struct chunk *chunk, unsigned lane)
{
	const struct checked_launch *launch = chunk->thread->launch;
	const struct check_state *state = chunk->thread->state;
	const struct check_site *site = chunk->site;
	uint32_t number = state->objects[lane];
	const struct launch_object *object = &launch->objects[number];
	uint64_t offset = state->offsets[lane], bytes = site->size ? site->size : state->values[lane],
		 size = object->entry.size;
	bool is_texel = site->flags & SITE_IS_TEXEL;
	bool is_outside =
		is_texel ? (int64_t)offset < KERNEL_TEXEL_BORDER : bytes > size || offset > size - bytes;
	bool is_denied = object->entry.flags &
	                 (denials_of(site->flags) | (site->flags & SITE_WRITES ? OBJECT_IS_CONSTANT : 0));
	/* Of two faults, this is the one for which it was skipped. */
	is_denied &=
		site->action != SITE_FAULT || !(offset % site->alignment) || !check_wants(FINDING_MISALIGNED);
	enum finding_kind kind = is_outside  ? FINDING_OUT_OF_BOUNDS
	                         : is_denied ? FINDING_READ_ONLY
	                                     : FINDING_MISALIGNED;
	struct reported **reported = unless_known(chunk->thread, chunk->place, number, kind);
	if (!reported)
		return;

	char message[MESSAGE_BYTES];
	const struct phrase subject = access_phrase(launch, chunk->place.site, bytes),
			    name = object_phrase(launch, number);
	if (is_outside && is_texel && object->mem)
		word_texel(message, object, subject.text, name.text, offset);
	else if (is_outside)
		word_extent(message, object, subject.text, name.text, offset);
	else if (is_denied)
		snprintf(message, sizeof message, "%s at offset %" PRId64 " of %s, which is %s", subject.text,
		         offset, name.text,
		         object->entry.flags & OBJECT_DENIES_READS ? "write-only" : "read-only");
	else
		snprintf(message, sizeof message,
		         "%s at offset %" PRId64 " of %s, which is no multiple of %" PRIu32, subject.text,
		         offset, name.text, site->alignment);
	struct finding finding = begin_finding(launch, kind, message, number);
	finding.has_extent = !is_texel && number != OBJECT_FOREIGN;
	finding.offset = offset;
	describe_side(launch, finding.sides, subject.text, chunk->place, item_in_lane(chunk, lane));
	*reported = report_finding(&finding);
}

void on_fault(const struct chunk *chunk)
{
	for_each_lane(lane, chunk)
		report_fault(chunk, lane);
}

void on_index(const struct chunk *chunk)
{
	const struct checked_launch *launch = chunk->thread->launch;
	const struct check_state *state = chunk->thread->state;
	for_each_lane(lane, chunk) {
		struct reported **reported =
			unless_known(chunk->thread, chunk->place, state->objects[lane], 0);
		if (!reported)
			continue;
		char message[MESSAGE_BYTES];
		const struct phrase subject = access_phrase(launch, chunk->place.site, 0);
		snprintf(message, sizeof message,
		         "%s at index %" PRId64 " of an array of %" PRIu32 ", within %s", subject.text,
		         state->values[lane], chunk->site->size,
		         object_phrase(launch, state->objects[lane]).text);
		struct finding finding =
			begin_finding(launch, FINDING_OUT_OF_BOUNDS, message, state->objects[lane]);
		finding.has_extent = state->objects[lane] != OBJECT_FOREIGN;
		finding.offset = state->offsets[lane];
		describe_side(launch, finding.sides, subject.text, chunk->place, item_in_lane(chunk, lane));
		*reported = report_finding(&finding);
	}
}

/* An origin has no room for the offset, so this names the bytes that a reader would look at first. */
static struct run first_unwritten(const struct check_object *entry)
{
	const uint8_t *start = entry->flags & OBJECT_HAS_SHADOW && entry->shadow
	                               ? memchr(entry->shadow, SHADOW_UNWRITTEN, entry->size)
	                               : NULL;
	if (!start)
		return (struct run){ 0 };
	const uint8_t *end = memchr(start, 0, entry->shadow + entry->size - start);
	return (struct run){ start - entry->shadow, end ? (uint64_t)(end - entry->shadow) : entry->size };
}

static void report_use(const struct chunk *chunk, unsigned lane)
{
	const struct checked_launch *launch = chunk->thread->launch;
	uint32_t origin = chunk->thread->state->objects[lane];
	struct reported **reported = unless_known(chunk->thread, chunk->place, origin, 0);
	if (!reported)
		return;
	uint32_t object = origin >> ORIGIN_SITE_BITS, site = origin & ((1 << ORIGIN_SITE_BITS) - 1);
	object = object < launch->object_count ? object : OBJECT_FOREIGN;
	struct run unwritten = first_unwritten(&chunk->thread->state->table[object]);
	char message[MESSAGE_BYTES], extent[128] = "";
	if (unwritten.end)
		snprintf(extent, sizeof extent,
		         "; bytes %" PRIu64 " to %" PRIu64 " of its %" PRIu64
		         " are the first that nothing wrote",
		         unwritten.start, unwritten.end - 1, launch->objects[object].entry.size);
	snprintf(message, sizeof message, "an uninitialised value from %s %s%s",
	         object_phrase(launch, object).text, launch->program->text + chunk->site->what, extent);
	struct finding finding = begin_finding(launch, FINDING_UNINITIALISED, message, object);
	finding.has_extent = unwritten.end;
	finding.offset = unwritten.start;
	describe_side(launch, &finding.sides[0], "used", chunk->place, item_in_lane(chunk, lane));
	if (site < launch->program->site_count) {
		describe_side(launch, &finding.sides[1], "read", (struct place){ site, UINT64_MAX },
		              (struct work_item){ 0 });
	} else if (launch->objects[object].space == VARIABLE_PRIVATE) {
		finding.sides[1].what = "declared";
		add_kernel_frame(launch, &finding.sides[1], &launch->program->variables[object].line);
	}
	*reported = report_finding(&finding);
}

void on_use(const struct chunk *chunk)
{
	for_each_lane(lane, chunk)
		report_use(chunk, lane);
}
