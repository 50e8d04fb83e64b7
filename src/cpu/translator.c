#include "cpu/translator.h"

#include "util/macros.h"

#include <stdio.h>
#include <stdlib.h>

/* The first to know all that chronocl-cc leaves in a module, and the release of chronocl-cc's LLVM. */
enum { OLDEST_RELEASE = 15, NEWEST_RELEASE = CHRONOCL_LLVM_RELEASE };

static char chosen[sizeof "llvm-spirv-NN"];
static bool is_packaged;

static struct tool on_path(const char *name)
{
	return (struct tool){ .name = name, .home = TOOL_ON_PATH };
}

static struct tool translator(void)
{
	return (struct tool){ .name = chosen, .home = is_packaged ? TOOL_IN_LIBEXEC : TOOL_ON_PATH };
}

/* What the tool printed, with a terminator; or NULL. The caller frees it. */
static char *text_of(struct build_log *log)
{
	write_bytes(&log->text, "", 1);
	if (!log->text.failed)
		return (char *)log->text.data;
	free(log->text.data);
	return NULL;
}

/* Of a translator without a number in its name; 0 if there is none. The cache keeps the answer. */
static unsigned long ask_release(const char *name)
{
	static const char label[] = "LLVM version ";
	struct tool tool = on_path(name);
	struct build_log log = { 0 };
	struct blob nothing;
	tool_add_argument(&tool, "--version");
	cl_int err = tool_run(&tool, &nothing, &log);
	char *text = text_of(&log), *found = text && !err ? strstr(text, label) : NULL;
	unsigned long release = found ? strtoul(found + strlen(label), NULL, 10) : 0;
	free(text);
	free(nothing.data);
	return release;
}

bool translator_find(void)
{
	snprintf(chosen, sizeof chosen, "llvm-spirv");
	is_packaged = tool_is_installed(&(struct tool){ .name = chosen, .home = TOOL_IN_LIBEXEC });
	if (is_packaged)
		return true;
	for (unsigned release = NEWEST_RELEASE; release >= OLDEST_RELEASE; release--) {
		snprintf(chosen, sizeof chosen, "llvm-spirv-%u", release);
		struct tool tool = on_path(chosen);
		if (tool_is_installed(&tool))
			return true;
	}
	snprintf(chosen, sizeof chosen, "llvm-spirv");
	unsigned long release = ask_release(chosen);
	return release >= OLDEST_RELEASE && release <= NEWEST_RELEASE;
}

/* It checks its input with assertions, and what it prints after the first line is for its own developers. */
static void explain(const char *printed, struct build_log *log)
{
	const char *assertion = strstr(printed, "Assertion `"), *own = strstr(printed, "error: ");
	bool is_dump = !strncmp(printed, "PLEASE submit", strlen("PLEASE submit")) ||
	               !strncmp(printed, "Stack dump", strlen("Stack dump"));
	const char *reason = assertion ? assertion : !is_dump ? printed : own ? own : "it crashed";
	if (reason == own)
		reason += strlen("error: ");
	log_error(log, "%s cannot translate the module, which is invalid or uses what is not supported: %.*s",
	          chosen, (int)strcspn(reason, "\n"), reason);
}

/* Where Khronos's validator is installed, it can say what is wrong. */
static void add_validation(struct span module, struct build_log *log)
{
	struct tool validator = on_path("spirv-val");
	if (!tool_is_installed(&validator))
		return;
	struct blob nothing;
	struct build_log own = { 0 };
	tool_add_input(&validator, module);
	bool is_invalid = tool_run(&validator, &nothing, &own);
	char *printed = text_of(&own);
	if (is_invalid && printed) {
		static const char lead[] = "note: spirv-val says: ";
		write_bytes(&log->text, lead, strlen(lead));
		write_bytes(&log->text, printed, strlen(printed));
	}
	free(printed);
	free(nothing.data);
}

cl_int translator_run(struct span original, struct span prepared, struct blob *bitcode, struct build_log *log)
{
	struct tool tool = translator();
	tool_add_arguments(&tool,
	                   (const char *[]){ "-r", "--spirv-target-env=CL2.0",
	                                     "--spirv-gen-kernel-arg-name-md", "-o", TOOL_OUTPUT, NULL });
	tool_add_input(&tool, prepared);
	struct build_log own = { 0 };
	cl_int err = tool_run(&tool, bitcode, &own);
	log->ran_tool |= own.ran_tool;
	char *printed = text_of(&own);
	if (err == CL_BUILD_PROGRAM_FAILURE) {
		explain(printed ? printed : "", log);
		add_validation(original, log);
	}
	free(printed);
	return err;
}
