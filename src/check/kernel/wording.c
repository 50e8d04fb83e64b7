/* Puts a kernel's sites, objects and work-items into the words of a finding. */
#include "check/kernel/kernel.h"

#include <inttypes.h>

/* From the global id in the dimensions of the launch as it runs. */
static struct work_item item_at(const struct checked_launch *launch, const uint64_t id[3])
{
	const struct kernel_launch *range = launch->request.range;
	struct work_item item = { .dimensions = range->work_dim };
	for (unsigned given = 0; given < 3; given++) {
		unsigned d = as_run(launch, given);
		item.global_id[given] = id[d];
		item.local_id[given] = (id[d] - range->global_offset[d]) % range->local_size[d];
		item.group_id[given] = (id[d] - range->global_offset[d]) / range->local_size[d];
	}
	return item;
}

struct work_item item_in_lane(const struct chunk *chunk, unsigned lane)
{
	const struct checked_launch *launch = chunk->thread->launch;
	const struct kernel_code *code = launch->request.code;
	const uint64_t *first = chunk->global_id;
	if (has_check(launch, VARIANT_CHECKS_BY_GROUP))
		return item_in_group(launch, chunk->thread->group, item_of_lane(chunk, lane));
	if (code->groups > 1)
		return item_at(launch,
		               (uint64_t[]){ first[0] + (uint64_t)lane * launch->request.range->local_size[0],
		                             first[1], first[2] });
	return item_at(launch, (uint64_t[]){ first[0] + lane % code->width, first[1] + lane / code->width,
	                                     first[2] });
}

struct work_item item_in_group(const struct checked_launch *launch, uint64_t group, uint32_t item)
{
	const struct kernel_launch *range = launch->request.range;
	uint64_t id[3];
	for (unsigned i = 0; i < 3; i++) {
		unsigned d = launch->request.code->keeps_order ? as_run(launch, i) : i;
		id[d] = group % range->group_count[d] * range->local_size[d];
		group /= range->group_count[d];
	}
	for (unsigned given = 0; given < 3; given++) {
		unsigned d = as_run(launch, given);
		uint32_t size = min_u64(range->local_size[d], range->global_size[d] - id[d]);
		id[d] += range->global_offset[d] + item % size;
		item /= size;
	}
	return item_at(launch, id);
}

static const char *name_of(const struct checked_launch *launch, uint32_t object)
{
	return object < launch->program->variable_count
	               ? launch->program->text + launch->program->variables[object].name
	               : "";
}

struct phrase object_phrase(const struct checked_launch *launch, uint32_t number)
{
	static const char *const spaces[] = { [VARIABLE_NONE] = "",
		                              [VARIABLE_PRIVATE] = "private ",
		                              [VARIABLE_LOCAL] = "local ",
		                              [VARIABLE_CONSTANT] = "constant ",
		                              [VARIABLE_GLOBAL] = "global " };
	const struct launch_object *object = &launch->objects[number];
	const char *name = name_of(launch, number);
	struct phrase phrase;
	if (number < OBJECT_FIRST_ARGUMENT)
		snprintf(phrase.text, sizeof phrase.text, "memory");
	else if (number >= launch->program->variable_count)
		snprintf(phrase.text, sizeof phrase.text, "a shared allocation");
	else if (number < OBJECT_FIRST_ARGUMENT + launch->info->arg_count && *name)
		snprintf(phrase.text, sizeof phrase.text, "%sargument '%s'",
		         object->space == VARIABLE_LOCAL ? "local " : "", name);
	else if (number < OBJECT_FIRST_ARGUMENT + launch->info->arg_count)
		snprintf(phrase.text, sizeof phrase.text, "argument %" PRIu32,
		         number - OBJECT_FIRST_ARGUMENT);
	else
		snprintf(phrase.text, sizeof phrase.text, *name ? "%svariable '%s'" : "a %svariable%s",
		         spaces[object->space], name);
	return phrase;
}

struct phrase access_phrase(const struct checked_launch *launch, uint32_t number, uint64_t bytes)
{
	const struct check_site *site = &launch->program->sites[number];
	struct phrase phrase;
	char size[40] = " of a texel";
	if (!(site->flags & SITE_IS_TEXEL)) {
		*size = '\0';
		if (bytes)
			snprintf(size, sizeof size, " of %" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
	}
	snprintf(phrase.text, sizeof phrase.text, site->what ? "%s%s (%s)" : "%s%s%s",
	         site->flags & SITE_WRITES ? "write"
	         : site->flags             ? "read"
	                                   : "access",
	         size, launch->program->text + site->what);
	return phrase;
}

struct finding begin_finding(const struct checked_launch *launch, enum finding_kind kind, const char *message,
                             uint32_t object)
{
	struct finding finding = new_finding(kind, message);
	finding.kernel = kernel_title(launch->info);
	finding.object = name_of(launch, object);
	finding.size = max_u64(launch->objects[object].entry.size, launch->objects[object].freed_size);
	return finding;
}

void add_kernel_frame(const struct checked_launch *launch, struct side *side, const struct check_line *line)
{
	const char *text = launch->program->text;
	struct frame *frame = add_frame(side);
	if (frame)
		*frame = (struct frame){ text + line->function, text + line->file,
			                 text + line->text,     "",
			                 line->number,          0 };
}

void describe_side(const struct checked_launch *launch, struct side *side, const char *what,
                   struct place place, struct work_item item)
{
	const struct check_program *program = launch->program;
	side->what = what;
	side->item = item;
	if (place.site >= program->site_count)
		return;
	add_kernel_frame(launch, side, &program->sites[place.site].line);
	for (uint32_t function = program->sites[place.site].function; place.context != UINT64_MAX;) {
		const struct check_call *last = NULL;
		for (const struct check_call *call = program->calls;
		     call < program->calls + program->call_count; call++)
			last = call->callee == function && call->first_context <= place.context ? call : last;
		if (!last)
			return;
		add_kernel_frame(launch, side, &last->line);
		place.context -= last->first_context;
		function = last->caller;
	}
}

static void hand_in(struct known_finding *known)
{
	if (known->repeats)
		report_again(known->reported, known->repeats);
	known->repeats = 0;
}

struct reported **unless_known(struct check_thread *thread, struct place place, uint32_t object,
                               uint64_t detail)
{
	const uint64_t mixer = 0x9e3779b97f4a7c15;
	uint64_t key =
		((((place.site + UINT64_C(1)) * mixer + place.context) * mixer + object) * mixer + detail) *
		mixer;
	struct known_finding *known = &thread->known[(key >> 40) % KNOWN_FINDINGS];
	if (known->key == key) {
		known->repeats++;
		return NULL;
	}
	hand_in(known);
	known->key = key;
	return &known->reported;
}

void report_repeats(struct check_thread *thread)
{
	for (int i = 0; i < KNOWN_FINDINGS; i++)
		hand_in(&thread->known[i]);
}
