#include "cli/run/text_file.h"

#include "cli/output.h"
#include "util/bytes.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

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

/* By the byte order mark, or by the zero that a first character in ASCII comes with. */
static const char *utf16_encoding(const unsigned char *bytes, size_t size)
{
	if (size < 2 || size % 2)
		return NULL;
	if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
		return "UTF-16LE";
	return (bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

static void convert_to_utf8(struct blob *text, const char *encoding)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	if (converter == (iconv_t)-1)
		return;
	size_t in_left = text->size, out_left = 2 * text->size;
	char *converted = allocate(out_left + 1, 1), *in = text->data, *out = converted;
	if (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1) {
		free(converted);
	} else {
		free(text->data);
		*text = (struct blob){ converted, out - converted };
	}
	iconv_close(converter);
}

/* Also drops byte order marks, which joined files have in the middle, and the end mark of DOS. */
static void normalise(char *text)
{
	char *out = text;
	for (const char *in = text; *in; in++) {
		if (*in == '\xef' && !strncmp(in, "\xef\xbb\xbf", 3))
			in += 2;
		else if (*in == '\r' && in[1] != '\n')
			*out++ = '\n';
		else if (*in != '\r' && (*in != '\x1a' || in[1]))
			*out++ = *in;
	}
	*out = '\0';
}

char *read_text_file(const char *path)
{
	struct blob text;
	if (!read_binary_file(path, &text))
		return NULL;
	const char *encoding = utf16_encoding(text.data, text.size);
	if (encoding)
		convert_to_utf8(&text, encoding);
	if (strlen(text.data) != text.size) {
		print_message("%s is not text: it has zero bytes (raw data needs a name that ends in .bin)",
		              path);
		free(text.data);
		return NULL;
	}
	normalise(text.data);
	return text.data;
}
