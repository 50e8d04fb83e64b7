#include "cli/text_file.h"

#include "cli/output.h"
#include "util/bytes.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_GIB = 2 };

bool read_binary_file(const char *path, struct blob *contents)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return fail("cannot read %s: %s", path, strerror(errno));
	struct byte_writer bytes = { 0 };
	const size_t limit = (size_t)MAX_FILE_GIB << 30;
	char chunk[1 << 16];
	while (bytes.size <= limit && !bytes.failed && !feof(file) && !ferror(file))
		write_bytes(&bytes, chunk, fread(chunk, 1, sizeof chunk, file));
	int error = ferror(file) ? errno : 0;
	fclose(file);
	*contents = (struct blob){ .size = bytes.size };
	write_bytes(&bytes, "", 1);
	if (!error && !bytes.failed && contents->size <= limit) {
		contents->data = bytes.data;
		return true;
	}
	free(bytes.data);
	if (contents->size > limit)
		return fail("%s is larger than %d GiB", path, MAX_FILE_GIB);
	return fail("cannot read %s: %s", path, strerror(error ? error : ENOMEM));
}

static bool has_prefix(struct blob text, const char *prefix)
{
	return text.size >= strlen(prefix) && !memcmp(text.data, prefix, strlen(prefix));
}

/* iconv takes the byte order from the mark, and drops it. */
static bool decode_utf16(struct blob *text, const char *path)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if (converter == (iconv_t)-1)
		return fail("cannot decode %s, which is UTF-16: %s", path, strerror(errno));
	size_t in_left = text->size, out_left = 2 * text->size;
	char *decoded = allocate(out_left + 1, 1), *in = text->data, *out = decoded;
	bool ok =
		iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1 ||
		fail("%s has the mark of UTF-16, but is not UTF-16 at byte %zu", path, text->size - in_left);
	iconv_close(converter);
	free(text->data);
	*text = (struct blob){ decoded, out - decoded };
	return ok;
}

static void copy_with_plain_line_ends(char *out, const char *in)
{
	for (; *in; in++)
		if (*in != '\r' || in[1] != '\n')
			*out++ = *in == '\r' ? '\n' : *in;
	*out = '\0';
}

char *read_text_file(const char *path)
{
	static const char utf8_mark[] = "\xef\xbb\xbf";
	struct blob text;
	if (!read_binary_file(path, &text))
		return NULL;
	bool ok =
		!(has_prefix(text, "\xff\xfe") || has_prefix(text, "\xfe\xff")) || decode_utf16(&text, path);
	if (ok && strlen(text.data) != text.size)
		ok = fail("%s has zero bytes: UTF-16 needs a byte order mark, and other data a name that "
		          "ends in .bin or .npy",
		          path);
	if (!ok) {
		free(text.data);
		return NULL;
	}
	copy_with_plain_line_ends(text.data,
	                          (char *)text.data + (has_prefix(text, utf8_mark) ? strlen(utf8_mark) : 0));
	return text.data;
}
