/*
 * Builds through chronocl-ocloc. An object is SPIR-V, a library LLVM bitcode, and an executable a zebin.
 */
#include "intel/program.h"

#include "build/spirv.h"
#include "intel/ocloc/presence.h"

#include <stdlib.h>

#define OCLOC ((struct tool){ .name = "chronocl-ocloc", .home = TOOL_IN_LIBEXEC })
/* Makes the code reach every buffer by its address, so that none needs a surface. */
#define STATELESS "-cl-intel-greater-than-4GB-buffer-required"

/* ocloc's own headers do not compile as anything before 1.2, which takes the older programs too. */
#define LANGUAGE_VERSION(number) "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ " #number "\n"

/* The compiler's own reads a neighbouring register for a dimension past the third. */
#define CHECKED_GLOBAL_OFFSET                                                                    \
	"static inline __attribute__((always_inline)) size_t __chronocl_global_offset(uint d)\n" \
	"{ return d == 0 ? get_global_offset(0) : d == 1 ? get_global_offset(1) : d == 2 ? "     \
	"get_global_offset(2) : 0; }\n"                                                          \
	"#define get_global_offset __chronocl_global_offset\n"

enum input { FROM_SOURCE, FROM_SPIRV, FROM_BITCODE };

const char *gpu_compiler_lack(const struct product *product)
{
	struct tool tool = OCLOC;
	struct build_log log = { 0 };
	struct blob verdict = { 0 };

	tool.uncached = true;
	tool_add_arguments(&tool, (const char *[]){ "--find", product->ocloc_device, NULL });
	bool ran = !tool_run(&tool, &verdict, &log) && verdict.size == 1;
	enum ocloc_presence presence = ran ? *(const char *)verdict.data : 0;
	free(verdict.data);
	free(log.text.data);
	if (presence == OCLOC_KNOWS_DEVICE)
		return NULL;
	if (!ran)
		return "chronocl-ocloc does not run; install ChronoCL whole";
	if (presence == OCLOC_MISSING)
		return "no ocloc, Intel's compiler; install it (Debian: intel-opencl-icd; "
		       "Intel: intel-ocloc, or intel-opencl-icd-legacy1 before Tiger Lake)";
	return product->generation->number < 12
	               ? "the installed ocloc has dropped this GPU; install Intel's legacy1 packages too"
	               : "the installed ocloc does not know this GPU; upgrade it";
}

static void write_text(struct byte_writer *out, const char *text)
{
	write_bytes(out, text, strlen(text));
}

/* The comment keeps a final backslash from joining the next line. */
static void write_definition(struct byte_writer *out, const char *definition)
{
	size_t name_length = strcspn(definition, "=\r\n");
	const char *value = definition[name_length] == '=' ? definition + name_length + 1 : "1";

	write_text(out, "#define ");
	write_bytes(out, definition, name_length);
	write_text(out, " ");
	write_bytes(out, value, strcspn(value, "\r\n"));
	write_text(out, " /**/\n");
}

static bool device_has(const struct device_info *device, const char *name)
{
	return name_list_has(device->extensions, name) || name_list_has(device->opencl_c_features, name);
}

/* ocloc's headers define or need these, whatever it is told of the device. */
static void write_absent_features(struct byte_writer *out, const struct device_info *device)
{
	static const char *const names[] = { "__opencl_c_read_write_images", "cl_khr_depth_images",
		                             "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (device_has(device, names[i]))
			continue;
		write_text(out, "#undef ");
		write_text(out, names[i]);
		write_text(out, "\n");
	}
}

static void write_enabled(struct byte_writer *out, struct name_list list)
{
	for (size_t i = 0; i < list.count; i++) {
		write_text(out, ",+");
		write_text(out, list.items[i].name);
	}
}

/* The language is the device's, and not that of Intel's own driver for the part. */
static void write_internal_options(struct byte_writer *out, const struct device_info *device,
                                   const struct options *options)
{
	write_text(out, STATELESS " -cl-ext=-all");
	write_enabled(out, device->extensions);
	if (options_have(options, "-cl-std=CL2.0") || options_have(options, "-cl-std=CL3.0")) {
		write_enabled(out, device->opencl_c_features);
		write_text(out, ",+__opencl_c_read_write_images");
	}
	write_string(out, "");
}

/* Macros go in here, since ocloc's options cannot carry every character that a value may have. */
static void write_source(struct byte_writer *out, const struct device_info *device, struct span source,
                         const struct options *options)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	size_t mark = strlen(byte_order_mark);

	if (source.size < mark || memcmp(source.data, byte_order_mark, mark) != 0)
		mark = 0;
	write_absent_features(out, device);
	write_text(out, CHECKED_GLOBAL_OFFSET);
	if (options_have(options, "-cl-std=CL1.0"))
		write_text(out, LANGUAGE_VERSION(100));
	if (options_have(options, "-cl-std=CL1.1"))
		write_text(out, LANGUAGE_VERSION(110));
	for (unsigned i = 0; i < options->count; i++)
		if (!strncmp(options->words[i], "-D", 2))
			write_definition(out, options->words[i] + 2);
	write_text(out, "#line 1 \"source.cl\"\n");
	write_bytes(out, (const char *)source.data + mark, source.size - mark);
}

/* Those that ocloc refuses or that the source carries. The last two only permit something. */
static bool is_left_out(const char *word)
{
	static const char *const words[] = { "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-strict-aliasing",
		                             "-enable-link-options" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(word, words[i]))
			return true;
	return !strncmp(word, "-D", 2);
}

/* From 2.0 on, work-groups need not be uniform. A zebin shows its language only in the options that it
 * quotes. */
static bool has_newer_language(const struct build_request *request)
{
	enum { OPENCL_C_2_0 = 200000 };
	bool newer = request->form != INPUT_SOURCE;

	for (unsigned i = 0; request->form == INPUT_CODE && i < request->input_count; i++)
		if (spirv_is_well_formed(request->inputs[i]))
			newer &= spirv_source_version(request->inputs[i]) >= OPENCL_C_2_0;
	return newer;
}

static bool write_options(struct byte_writer *out, const struct build_request *request, struct build_log *log)
{
	const struct options *options = request->options;

	write_text(out,
	           has_newer_language(request) ? "-cl-kernel-arg-info -cl-std=CL3.0" : "-cl-kernel-arg-info");
	for (unsigned i = 0; i < options->count; i++) {
		const char *word = options->words[i];
		bool is_path = !strncmp(word, "-I", 2);

		if (is_left_out(word))
			continue;
		if (strchr(word, '"')) {
			log_error(log, "ocloc cannot take an option with a quotation mark: %s", word);
			return false;
		}
		write_text(out, is_path ? " -I \"" : " ");
		write_text(out, is_path ? word + 2 : word);
		write_text(out, is_path ? "\"" : "");
	}
	write_string(out, "");
	return true;
}

/* ocloc does not say which files it read. */
static bool may_change_unseen(struct span source)
{
	static const char *const words[] = { "include", "__DATE__", "__TIME" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (source.size && memmem(source.data, source.size, words[i], strlen(words[i])))
			return true;
	return false;
}

static void add_file(struct tool *tool, const char *kind, const char *name, struct span contents)
{
	tool_add_arguments(tool, (const char *[]){ kind, name, NULL });
	tool_add_input(tool, contents);
}

static cl_int run_compile(struct device *device, const struct build_request *request, enum input form,
                          struct span input, const char *options, struct blob *code, struct build_log *log)
{
	static const char *const names[] = { "source.cl", "source.spv", "source.bc" };
	bool to_object = request->step == STEP_COMPILE;
	struct tool tool = OCLOC;
	struct byte_writer internal = { 0 };

	write_internal_options(&internal, &device->info, request->options);
	if (internal.failed) {
		free(internal.data);
		return out_of_memory();
	}
	tool.uncached = form == FROM_SOURCE && may_change_unseen(input);
	tool_add_arguments(&tool, (const char *[]){ gpu_of(device)->product->ocloc_device,
	                                            to_object ? ".spv" : ".bin", NULL });
	add_file(&tool, "--file", names[form], input);
	for (unsigned i = 0; i < request->header_count; i++)
		add_file(&tool, "--header", request->headers[i].name, request->headers[i].source);
	tool_add_arguments(&tool, (const char *[]){ "--", "compile", "-file", names[form], "-device",
	                                            gpu_of(device)->product->ocloc_device, "--format",
	                                            "zebin", "-options", options, "-internal_options",
	                                            (const char *)internal.data,
	                                            to_object ? "-spv_only" : "-exclude_ir", NULL });
	free(internal.data);
	if (form != FROM_SOURCE)
		tool_add_argument(&tool, form == FROM_SPIRV ? "-spirv_input" : "-llvm_input");
	return tool_run(&tool, code, log);
}

static cl_int compile(struct device *device, const struct build_request *request, enum input form,
                      struct span input, struct blob *code, struct build_log *log)
{
	struct byte_writer options = { 0 }, source = { 0 };
	cl_int error = write_options(&options, request, log) ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;

	if (form == FROM_SOURCE) {
		write_source(&source, &device->info, input, request->options);
		input = (struct span){ source.data, source.size };
	}
	if (options.failed || source.failed)
		error = out_of_memory();
	if (!error)
		error = run_compile(device, request, form, input, (const char *)options.data, code, log);
	free(options.data);
	free(source.data);
	return error;
}

static cl_int link_to_bitcode(struct device *device, const struct build_request *request,
                              struct blob *bitcode, struct build_log *log)
{
	struct tool tool = OCLOC;
	char name[32];

	tool_add_arguments(&tool, (const char *[]){ gpu_of(device)->product->ocloc_device, "linked", NULL });
	for (unsigned i = 0; i < request->input_count; i++) {
		snprintf(name, sizeof name, "input%u", i);
		add_file(&tool, "--file", name, request->inputs[i]);
	}
	tool_add_arguments(
		&tool, (const char *[]){ "--", "link", "-out_format", "LLVM_BC", "-out", "linked", NULL });
	for (unsigned i = 0; i < request->input_count; i++) {
		snprintf(name, sizeof name, "input%u", i);
		tool_add_arguments(&tool, (const char *[]){ "-file", name, NULL });
	}
	return tool_run(&tool, bitcode, log);
}

static cl_int link_inputs(struct device *device, const struct build_request *request, struct blob *code,
                          struct build_log *log)
{
	struct blob bitcode;

	if (request->result_type == CL_PROGRAM_BINARY_TYPE_LIBRARY)
		return link_to_bitcode(device, request, code, log);
	cl_int error = link_to_bitcode(device, request, &bitcode, log);
	if (!error)
		error = compile(device, request, FROM_BITCODE, blob_span(bitcode), code, log);
	free(bitcode.data);
	return error;
}

cl_int gpu_translate(struct device *device, const struct build_request *request, struct blob *code,
                     struct build_log *log)
{
	if (request->form == INPUT_CODE)
		return link_inputs(device, request, code, log);
	if (request->form == INPUT_SPIRV && request->step == STEP_COMPILE)
		return blob_copy(code, request->inputs[0]) ? CL_SUCCESS : out_of_memory();
	return compile(device, request, request->form == INPUT_SPIRV ? FROM_SPIRV : FROM_SOURCE,
	               request->inputs[0], code, log);
}
