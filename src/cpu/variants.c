/*
 * A launch need not wait in its enqueue call for a compiler, so the kernels of a program compile side by
 * side.
 *
 * A program that varies its sizes would wait for one variant after another. So after a few, further ones are
 * postponed: the general variant runs their launches, and they are compiled unawaited if they are much used.
 * Only the first may be for one size of group. Later ones of that kind give way to one for a class of sizes.
 */
#include "cpu/variants.h"

#include "core/queue/prerequisite.h"
#include "trace/writer.h"
#include "util/thread.h"

#include <stdlib.h>

enum {
	MOST_AWAITED = 3, /* And then the general one. */
	/* About as many items as run in the time of a compile. Even a tiny launch counts for some. */
	MUCH_USED = 1 << 27,
	LEAST_USE = MUCH_USED / 128,
};

struct compilation {
	struct machine_object object;
	struct build *build;
	struct build_log log;
	cl_int error;
	uint64_t start_ns;

	/* The rest is for one in the background, which holds its program and its code until it ends. */
	struct prerequisite prerequisite;
	const char *name;
	struct code *code;
	struct kernel_variants *variants;
	struct variant_slot *slot;
};

static atomic_int running_compilers;

static struct compilation *begin(const struct variant_request *request)
{
	struct compilation *compilation = calloc(1, sizeof *compilation);
	if (!compilation)
		return NULL;
	compilation->build = request->build;
	compilation->name = kernel_title(request->kernel);
	compilation->start_ns = trace_begin();
	compilation->error = machine_object_recall(&compilation->object, request->module, request->kernel,
	                                           request->variant, &compilation->log);
	return compilation;
}

static void compile(struct compilation *compilation)
{
	struct machine_object *object = &compilation->object;
	compilation->error = tool_execute(&object->tool, &object->bytes, &compilation->log);
}

static void report(struct compilation *compilation, const struct machine_code *loaded)
{
	trace_build(compilation->start_ns,
	            (struct trace_record){ .name = compilation->name,
	                                   .cached = !compilation->log.ran_tool,
	                                   .scalar_reason = loaded ? loaded->code->scalar_reason : NULL });
	build_add_late_log(compilation->build, &compilation->log, !loaded);
}

static void compilation_free(struct compilation *compilation)
{
	free(compilation->object.bytes.data);
	free(compilation);
}

static cl_int end_here(struct compilation *compilation, struct machine_code **loaded)
{
	*loaded = NULL;
	if (compilation->error == TOOL_MUST_RUN)
		compile(compilation);
	cl_int error = compilation->error
	                       ? compilation->error
	                       : machine_code_load(&compilation->object, loaded, &compilation->log);
	report(compilation, *loaded);
	compilation_free(compilation);
	return error;
}

cl_int variant_load_now(const struct variant_request *request, struct machine_code **loaded)
{
	struct compilation *compilation = begin(request);
	return compilation ? end_here(compilation, loaded) : out_of_memory();
}

static void signal_code_ready(struct compilation *compilation, struct machine_code *loaded)
{
	struct variant_slot *slot = compilation->slot;
	lock_acquire(&compilation->variants->lock);
	host_tsan_release(&slot->loaded);
	atomic_store_explicit(&slot->loaded, loaded, memory_order_release);
	struct event *code_ready = slot->code_ready;
	slot->code_ready = NULL;
	lock_release(&compilation->variants->lock);
	object_unref(&compilation->build->program->base);
	code_unref(compilation->code);
	prerequisite_complete(&compilation->prerequisite);
	object_unref(&code_ready->base);
}

static struct compilation *compilation_of(struct prerequisite *prerequisite)
{
	return CONTAINER_OF(prerequisite, struct compilation, prerequisite);
}

static void load_after_compiling(struct prerequisite *prerequisite)
{
	struct compilation *compilation = compilation_of(prerequisite);
	struct machine_code *loaded = NULL;
	struct build_log log = { 0 };
	if (!compilation->error)
		machine_code_load(&compilation->object, &loaded, &log);
	if (prerequisite_claim(prerequisite)) {
		write_bytes(&compilation->log.text, log.text.data, log.text.size);
		report(compilation, loaded);
		signal_code_ready(compilation, loaded);
	} else if (loaded) {
		machine_code_unload(loaded);
	}
	free(log.text.data);
}

static void count_compiler_in(int most_compilers)
{
	int running = atomic_load(&running_compilers);
	do {
		for (; running >= most_compilers; running = atomic_load(&running_compilers))
			futex_wait(&running_compilers, running);
	} while (!atomic_compare_exchange_weak(&running_compilers, &running, running + 1));
}

static void count_compiler_out(void)
{
	atomic_fetch_sub(&running_compilers, 1);
	futex_wake(&running_compilers, INT_MAX);
}

static void compile_in_background(struct prerequisite *prerequisite)
{
	compile(compilation_of(prerequisite));
	count_compiler_out();
}

static void free_after_background(struct prerequisite *prerequisite)
{
	compilation_free(compilation_of(prerequisite));
}

/* Under the variants' lock, which holds up its end. False if the caller has to compile it after all. */
static bool send_to_background(struct compilation *compilation, struct kernel_variants *variants,
                               struct variant_slot *slot, unsigned most_compilers)
{
	static const struct prerequisite_ops ops = { .work = compile_in_background,
		                                     .conclude = load_after_compiling,
		                                     .destroy = free_after_background };
	struct build *build = compilation->build;
	count_compiler_in(most_compilers);
	compilation->start_ns = trace_begin();
	compilation->code = build->code;
	compilation->variants = variants;
	compilation->slot = slot;
	if (!(slot->code_ready =
	              prerequisite_start(&compilation->prerequisite, &ops, build->program->context))) {
		count_compiler_out();
		return false;
	}
	object_ref(&build->program->base);
	code_ref(build->code);
	return true;
}

/*
 * Those that differ only in what sizes decide, so that one general variant serves them all. Any that came
 * from the cache count too: otherwise each run of a program would wait for a few more.
 */
static unsigned count_awaited(const struct kernel_variants *variants, const struct kernel_variant *variant)
{
	unsigned count = 0;
	for (const struct variant_slot *slot = variants->newest; slot; slot = slot->next)
		count += slot->was_awaited &&
		         !((slot->variant.flags ^ variant->flags) & (VARIANT_COUNTING | VARIANT_WARPS)) &&
		         !memcmp(slot->variant.constants, variant->constants, sizeof variant->constants);
	return count;
}

static void abandon(struct compilation *compilation)
{
	tool_abandon(&compilation->object.tool);
	free(compilation->log.text.data);
	compilation_free(compilation);
}

static cl_int fill_slot(struct kernel_variants *variants, struct variant_slot *slot,
                        const struct variant_request *request)
{
	struct compilation *compilation = begin(request);
	if (!compilation)
		return out_of_memory();
	if (compilation->error == TOOL_MUST_RUN && request->may_postpone && !slot->was_awaited &&
	    count_awaited(variants, request->variant) >=
	            (request->variant->local_size[0] ? 1 : MOST_AWAITED)) {
		abandon(compilation);
		slot->is_postponed = true;
		return CL_SUCCESS;
	}
	slot->was_awaited = true;
	if (compilation->error == TOOL_MUST_RUN && request->most_compilers > 1 &&
	    send_to_background(compilation, variants, slot, request->most_compilers))
		return CL_SUCCESS;
	struct machine_code *loaded;
	cl_int error = end_here(compilation, &loaded);
	host_tsan_release(&slot->loaded);
	atomic_store_explicit(&slot->loaded, loaded, memory_order_release);
	return error;
}

static struct variant_slot *slot_for(struct kernel_variants *variants, const struct kernel_variant *variant)
{
	struct variant_slot *slot = variants_find(variants, variant);
	if (slot || !(slot = malloc(sizeof *slot)))
		return slot;
	*slot = (struct variant_slot){ .next = variants->newest, .variant = *variant };
	variant_format(variant, slot->text);
	host_tsan_release(&variants->newest);
	atomic_store_explicit(&variants->newest, slot, memory_order_release);
	return slot;
}

cl_int variants_add(struct kernel_variants *variants, const struct variant_request *request,
                    struct variant_slot **added, struct event **code_ready)
{
	lock_acquire(&variants->lock);
	struct variant_slot *slot = slot_for(variants, request->variant);
	cl_int error = !slot ? out_of_memory()
	               : slot->loaded || slot->code_ready || slot->is_postponed
	                       ? CL_SUCCESS
	                       : fill_slot(variants, slot, request);
	if (!error && (*code_ready = slot->code_ready))
		object_ref(&slot->code_ready->base);
	lock_release(&variants->lock);
	*added = slot;
	return error;
}

/* It leaves the loading to a launch: nothing waits for this thread, so the process may be ending. */
static void compile_unawaited(void *argument)
{
	struct compilation *compilation = argument;
	struct code *code = compilation->code;
	if (compilation->error == TOOL_MUST_RUN)
		compile(compilation);
	host_tsan_release(&compilation->slot->ready);
	atomic_store(&compilation->slot->ready, compilation);
	code_unref(code);
}

static void start_unawaited(struct variant_slot *slot, const struct variant_request *request)
{
	struct compilation *compilation = begin(request);
	if (!compilation)
		return;
	compilation->slot = slot;
	compilation->code = request->build->code;
	code_ref(compilation->code);
	if (!thread_start("chronocl-build", NULL, compile_unawaited, compilation)) {
		code_unref(compilation->code);
		abandon(compilation);
	}
}

/* If anything fails, the general variant goes on standing in. */
static void load_if_ready(struct variant_slot *slot, const struct variant_request *request)
{
	struct compilation *compilation = slot->ready ? atomic_exchange(&slot->ready, NULL) : NULL;
	if (!compilation)
		return;
	host_tsan_acquire(&slot->ready);
	if (compilation->error) {
		abandon(compilation);
		return;
	}
	struct machine_code *loaded;
	compilation->build = request->build;
	compilation->start_ns = trace_begin();
	end_here(compilation, &loaded);
	host_tsan_release(&slot->loaded);
	atomic_store_explicit(&slot->loaded, loaded, memory_order_release);
}

bool variant_note_use(struct variant_slot *slot, const struct variant_request *request, uint64_t items)
{
	if (atomic_load_explicit(&slot->usage, memory_order_relaxed) >= MUCH_USED) {
		load_if_ready(slot, request);
		return true;
	}
	uint64_t use = min_u64(max_u64(items, LEAST_USE), MUCH_USED),
		 before = atomic_fetch_add(&slot->usage, use);
	if (before < MUCH_USED && before + use >= MUCH_USED)
		start_unawaited(slot, request);
	return before + use >= MUCH_USED;
}

void variants_after_fork(void)
{
	running_compilers = 0;
}

void variants_finish(struct kernel_variants *variants)
{
	for (struct variant_slot *slot = variants->newest, *next; slot; slot = next) {
		next = slot->next;
		if (slot->loaded)
			machine_code_unload(slot->loaded);
		if (slot->ready)
			abandon(slot->ready);
		free(slot);
	}
}
