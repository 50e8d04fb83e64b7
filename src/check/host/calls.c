/* The application's calls: where they come from, and why they fail. */
#include "check/check.h"
#include "check/host/host.h"
#include "check/report.h"
#include "core/program/kernel.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local struct {
	const char *name;
	const char *code; /* Of the last refusal in it, or NULL. */
	char reason[256];
} call;

/* The loader knows the program only by the name that it was started under. */
static char program_path[PATH_MAX];

static void note_refusal(const char *code, const char *format, va_list arguments)
{
	if (!call.name)
		return;
	call.code = code;
	vsnprintf(call.reason, sizeof call.reason, format, arguments);
}

void calls_start(void)
{
	/* Its first use loads a library, which must not happen under one of our locks. */
	void *frame;
	backtrace(&frame, 1);
	if (!realpath("/proc/self/exe", program_path))
		strcpy(program_path, "the program");
	debug_listener = note_refusal;
}

void find_host_place(struct host_place *place)
{
	place->call = call.name ? call.name : "a call";
	place->depth = backtrace(place->frames, MOST_HOST_FRAMES);
}

void add_host_frames(struct side *side, const struct host_place *place)
{
	enum { SHOWN = 6 };
	Dl_info own, info;
	struct link_map *module;
	dladdr((void *)add_host_frames, &own);
	for (int i = 0; i < place->depth && side->frame_count < SHOWN; i++) {
		/* The return address may belong to the next line. */
		const char *address = (const char *)place->frames[i] - 1;
		if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
			continue;
		const char *name = basename(info.dli_fname);
		if (info.dli_fbase == own.dli_fbase || strstr(name, "libOpenCL.") || strstr(name, "san.so"))
			continue;
		if (side->frame_count && strstr(name, "libc.so"))
			return;
		struct frame *frame = add_frame(side);
		frame->function = info.dli_sname ? info.dli_sname : "";
		frame->module = *module->l_name ? info.dli_fname : program_path;
		frame->address = (uintptr_t)address - module->l_addr;
	}
}

static void report_here(struct finding *finding, const char *what)
{
	struct host_place place;
	find_host_place(&place);
	finding->sides[0].what = what;
	add_host_frames(finding->sides, &place);
	report_finding(finding);
}

const char *check_call_begin(const char *name)
{
	const char *outer = call.name;
	call.name = name;
	call.code = NULL;
	return outer;
}

void check_call_end(const char *outer)
{
	if (call.code && check_wants(FINDING_API_ERROR)) {
		char message[MESSAGE_BYTES], what[128];
		snprintf(what, sizeof what, "%s gave %s", call.name, call.code);
		snprintf(message, sizeof message, "%s: %s", what, call.reason);
		struct finding finding = new_finding(FINDING_API_ERROR, message);
		finding.object = call.name;
		report_here(&finding, what);
	}
	call.name = outer;
	call.code = NULL;
}

/* A kernel holds no reference to its arguments, and some drivers launch it with a dead one all the same. */
void check_kernel_arguments(const struct kernel *kernel)
{
	for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
		struct mem *mem = kernel->mems[i];
		if (!mem || (mem_from_handle((cl_mem)mem) && mem->base.api_refs))
			continue;
		char message[MESSAGE_BYTES];
		snprintf(message, sizeof message, "argument '%s' is used after its release",
		         kernel->info->args[i].name);
		struct finding finding = new_finding(FINDING_OUT_OF_BOUNDS, message);
		finding.kernel = kernel->info->name;
		finding.object = kernel->info->args[i].name;
		report_here(&finding, "launched");
	}
}
