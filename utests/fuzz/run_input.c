/* Any bytes as a table and as a NumPy file for `chronocl run`. What is accepted must survive being saved. */
#include "cli/values/npy.h"
#include "cli/values/number_list.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *take_any(void *context, const char *field)
{
	(void)context;
	if (!*field)
		abort();
	return NULL;
}

static bool load_array(struct span bytes, struct values *values)
{
	int fd = file_in_memory("array", bytes);
	char *path = format_text("/dev/fd/%d", fd);
	struct npy npy;
	*values = (struct values){ .type = value_type_named("double") };
	bool ok = npy_open(&npy, path) && npy_convert(&npy, values);
	npy_close(&npy);
	free(path);
	close(fd);
	return ok;
}

static void check_saving(const struct values *values)
{
	char *saved = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&saved, &size);
	if (!out)
		abort();
	npy_write(out, values);
	fclose(out);
	struct values again;
	if (!load_array((struct span){ (void *)saved, size }, &again) || again.count != values->count ||
	    memcmp(again.data, values->data, values_bytes(values)) != 0)
		abort();
	values_free(&again);
	free(saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Hides the tool's refusals. The sanitizers write to the descriptor, and are still heard. */
	static FILE *quiet;
	if (!quiet && !(quiet = fopen("/dev/null", "w")))
		abort();
	FILE *messages = stderr;
	stderr = quiet;

	char *text = memcpy(allocate(size + 1, 1), data, size);
	size_t row_length;
	number_list_read(&(struct number_list){ "all", true, NULL, true, take_any, NULL }, text, &row_length);
	number_list_read(&(struct number_list){ "some", true, "b,1", true, take_any, NULL }, text,
	                 &row_length);
	number_list_read(&(struct number_list){ "word", false, NULL, true, take_any, NULL }, text,
	                 &row_length);
	free(text);

	struct values values;
	if (load_array((struct span){ data, size }, &values))
		check_saving(&values);
	values_free(&values);
	stderr = messages;
	return 0;
}
