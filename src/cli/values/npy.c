/*
 * A file is a magic string, a version, the length of a header, the header, and the items. The header is a
 * Python literal:
 *
 *   {'descr': '<f4', 'fortran_order': False, 'shape': (480, 640), }
 *   {'descr': [('id', '|u1'), ('', '|V3'), ('position', '<f4', (3,))], 'fortran_order': False,
 *    'shape': (9,), }
 */
#include "cli/values/npy.h"

#include "abi/private_info.h"
#include "cli/text_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
static const char class_letters[] = {
	[NUMBER_SIGNED] = 'i', [NUMBER_UNSIGNED] = 'u', [NUMBER_FLOAT] = 'f', 0
};
enum { MAGIC_BYTES = sizeof magic - 1, VERSION_BYTES = 2, HEADER_ALIGNMENT = 64, MAX_NESTING = 32 };

struct header {
	struct npy *npy;
	const char *at;
	char *bad_dtype;
};

static bool accept(struct header *header, const char *token)
{
	header->at += strspn(header->at, " \t\n");
	bool found = !strncmp(header->at, token, strlen(token));
	header->at += found ? strlen(token) : 0;
	return found;
}

/* For the caller to free, or NULL. */
static char *parse_string(struct header *header)
{
	if (!accept(header, "'") && !accept(header, "\""))
		return NULL;
	const char *start = header->at, *end = strchr(start, start[-1]);
	if (!end)
		return NULL;
	header->at = end + 1;
	return format_text("%.*s", (int)(end - start), start);
}

static bool parse_shape(struct header *header, struct shape *shape, size_t *product)
{
	*shape = (struct shape){ 0 };
	*product = 1;
	if (!accept(header, "("))
		return false;
	while (!accept(header, ")")) {
		if (shape->rank == MAX_RANK || !isdigit((unsigned char)*header->at))
			return false;
		char *end;
		size_t size = shape->size[shape->rank++] = strtoull(header->at, &end, 10);
		header->at = end;
		if (__builtin_mul_overflow(*product, size, product))
			return false;
		accept(header, ",");
	}
	return true;
}

static bool add_member(struct npy *npy, const char *name, const struct scalar *scalar, size_t count,
                       bool is_big_endian)
{
	if (count > MAX_DESCRIBED_BYTES)
		return false;
	if (count) {
		size_t index = npy->type.member_count;
		*APPEND(npy->is_big_endian, index) = is_big_endian;
		value_type_add(&npy->type, name, scalar, npy->type.bytes, count);
	}
	npy->type.bytes += count * scalar->bytes;
	return npy->type.bytes <= MAX_DESCRIBED_BYTES;
}

/* A dtype such as "<f4": byte order, kind and size. */
static bool add_dtype(struct header *header, const char *name, const char *dtype, size_t count)
{
	const char *kind = dtype + (*dtype && strchr("<>|=", *dtype));
	char *end = NULL;
	size_t bytes = *kind ? strtoul(kind + 1, &end, 10) : 0;
	if (bytes && bytes <= MAX_DESCRIBED_BYTES && !*end) {
		if (*kind == 'V' && !*name && header->npy->is_structured) {
			header->npy->type.bytes += bytes * count;
			return header->npy->type.bytes <= MAX_DESCRIBED_BYTES;
		}
		unsigned parts = *kind == 'c' ? 2 : 1;
		const char *letter = strchr(class_letters, *kind == 'c' ? 'f' : *kind == 'b' ? 'u' : *kind);
		const struct scalar *scalar =
			letter ? scalar_of(letter - class_letters, bytes / parts) : NULL;
		if (scalar && bytes % parts == 0)
			return add_member(header->npy, name, scalar, count * parts, *dtype == '>');
	}
	header->bad_dtype = format_text("%s", dtype);
	return false;
}

static bool repeat_members(struct npy *npy, size_t first_member, size_t first_byte, size_t count)
{
	size_t end_member = npy->type.member_count, stride = npy->type.bytes - first_byte;
	if (!count || first_byte + count * stride > MAX_DESCRIBED_BYTES)
		return false;
	for (size_t copy = 1; first_member < end_member && copy < count; copy++) {
		for (size_t i = first_member; i < end_member; i++) {
			struct member member = npy->type.members[i];
			npy->type.bytes = member.offset + copy * stride;
			add_member(npy, "", member.scalar, member.count, npy->is_big_endian[i]);
		}
	}
	npy->type.bytes = first_byte + count * stride;
	return true;
}

static bool parse_fields(struct header *header, unsigned depth);

/* (name, dtype or fields[, shape]) */
static bool parse_field(struct header *header, unsigned depth)
{
	struct npy *npy = header->npy;
	size_t first_member = npy->type.member_count, first_byte = npy->type.bytes, count = 1;
	char *name = accept(header, "(") ? parse_string(header) : NULL;
	bool ok = name && accept(header, ",");
	char *dtype = ok ? parse_string(header) : NULL;
	ok = ok && (dtype || parse_fields(header, depth + 1));
	if (ok && accept(header, ","))
		ok = parse_shape(header, &(struct shape){ 0 }, &count) && count <= MAX_DESCRIBED_BYTES;
	ok = ok && accept(header, ")") &&
	     (dtype ? add_dtype(header, name, dtype, count)
	            : repeat_members(npy, first_member, first_byte, count));
	free(dtype);
	free(name);
	return ok;
}

static bool parse_fields(struct header *header, unsigned depth)
{
	header->npy->is_structured = true;
	bool ok = depth < MAX_NESTING && accept(header, "[");
	while (ok && !accept(header, "]")) {
		ok = parse_field(header, depth);
		accept(header, ",");
	}
	return ok;
}

static bool parse_entry(struct header *header, const char *key)
{
	struct npy *npy = header->npy;
	if (!strcmp(key, "shape"))
		return parse_shape(header, &npy->shape, &npy->count);
	if (!strcmp(key, "fortran_order"))
		return (npy->is_fortran_order = accept(header, "True")) || accept(header, "False");
	if (strcmp(key, "descr") != 0 || npy->type.bytes)
		return false;
	char *dtype = parse_string(header);
	bool ok = dtype ? add_dtype(header, "", dtype, 1) : parse_fields(header, 0);
	free(dtype);
	return ok;
}

static bool parse_header(struct npy *npy, const char *text)
{
	struct header header = { .npy = npy, .at = text };
	unsigned entries = 0;
	bool ok = accept(&header, "{");
	for (; ok && !accept(&header, "}"); entries++) {
		char *key = parse_string(&header);
		ok = key && accept(&header, ":") && parse_entry(&header, key);
		accept(&header, ",");
		free(key);
	}
	if (header.bad_dtype)
		ok = fail("%s has the dtype '%.40s'; only booleans, integers, and real or complex numbers of "
		          "up to 64 bits are read",
		          npy->path, header.bad_dtype);
	else if (!ok || entries != 3 || !npy->type.numbers)
		ok = fail("%s has a header that is not understood, before '%.40s'", npy->path, header.at);
	free(header.bad_dtype);
	return ok;
}

bool npy_open(struct npy *npy, const char *path)
{
	*npy = (struct npy){ .path = path };
	if (!read_binary_file(path, &npy->file))
		return false;
	const char *bytes = npy->file.data;
	size_t start = MAGIC_BYTES + VERSION_BYTES, size = npy->file.size;
	uint32_t length = 0;
	if (size < start + sizeof length || memcmp(bytes, magic, MAGIC_BYTES) != 0)
		return fail("%s is not a file that numpy.save() writes", path);
	unsigned version = (unsigned char)bytes[MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
	if (version < 1 || version > 3)
		return fail("%s has version %u of the format; only 1 to 3 are read", path, version);
	memcpy(&length, bytes + start, length_bytes);
	start += length_bytes;
	if (length > size - start)
		return fail("%s ends inside its header", path);
	char *header = format_text("%.*s", (int)length, bytes + start);
	bool ok = parse_header(npy, header);
	free(header);
	if (!ok)
		return false;
	npy->items = bytes + start + length;
	size -= start + length;
	if (size % npy->type.bytes || size / npy->type.bytes != npy->count)
		return fail("%s has %zu bytes of data, but its header says %zu items of %zu", path, size,
		            npy->count, npy->type.bytes);
	return npy->count || fail("%s has no numbers", path);
}

/* Where the file keeps the item that has this index in C order. */
static size_t stored_index(const struct npy *npy, size_t index)
{
	if (!npy->is_fortran_order)
		return index;
	size_t stored = 0;
	for (unsigned axis = npy->shape.rank; axis--;) {
		stored = stored * npy->shape.size[axis] + index % npy->shape.size[axis];
		index /= npy->shape.size[axis];
	}
	return stored;
}

static long double load_number(const struct npy *npy, struct cursor at)
{
	const struct scalar *scalar = cursor_member(&at)->scalar;
	at.value = stored_index(npy, at.value);
	const char *stored = npy->items + cursor_offset(&at);
	if (!npy->is_big_endian[at.member])
		return scalar_load(scalar, stored);
	char swapped[sizeof(uint64_t)];
	for (unsigned i = 0; i < scalar->bytes; i++)
		swapped[i] = stored[scalar->bytes - 1 - i];
	return scalar_load(scalar, swapped);
}

/* Rows that straddle the values mean that the array was made for another type. */
static bool check_grouping(const struct npy *npy, const struct value_type *type)
{
	size_t row = npy->type.numbers, numbers = npy->count * row;
	if (!npy->is_structured && npy->shape.rank > 1)
		row *= npy->shape.size[npy->shape.rank - 1];
	if (npy->is_structured && value_type_is_struct(type) ? row != type->numbers
	                                                     : row % type->numbers && type->numbers % row)
		return fail("%s has rows of %zu numbers, but the type %s takes %zu", npy->path, row,
		            type->name, type->numbers);
	if (numbers % type->numbers)
		return fail("%s has %zu number%s, but the type %s takes %zu", npy->path, numbers,
		            plural(numbers), type->name, type->numbers);
	return numbers / type->numbers <= MAX_VALUES_BYTES / type->bytes ||
	       fail("%s would take more than %ju bytes as %s", npy->path, (uintmax_t)MAX_VALUES_BYTES,
	            type->name);
}

bool npy_convert(const struct npy *npy, struct values *values)
{
	if (!check_grouping(npy, &values->type))
		return false;
	values->count = npy->count * npy->type.numbers / values->type.numbers;
	values->data = allocate(values_bytes(values), 1);
	values->shape = npy->shape;
	struct cursor from = { .type = &npy->type }, to = { .type = &values->type };
	for (; from.value < npy->count; cursor_advance(&from), cursor_advance(&to)) {
		const struct scalar *scalar = cursor_member(&to)->scalar;
		long double value = load_number(npy, from);
		if (!scalar_holds(scalar, value))
			return fail("%s, item %zu: the type %s cannot hold %s exactly; convert the array "
			            "with astype('%c%u')",
			            npy->path, from.value, scalar->name,
			            scalar_text(cursor_member(&from)->scalar, value).text,
			            class_letters[scalar->class], scalar->bytes);
		scalar_store(scalar, values->data + cursor_offset(&to), value);
	}
	return true;
}

void npy_close(struct npy *npy)
{
	value_type_free(&npy->type);
	free(npy->is_big_endian);
	free(npy->file.data);
}

static void print_dtype(FILE *out, const struct scalar *scalar)
{
	fprintf(out, "'%c%c%u'", scalar->bytes > 1 ? '<' : '|', class_letters[scalar->class], scalar->bytes);
}

static void print_fields(FILE *out, const struct value_type *type)
{
	fputc('[', out);
	for (const struct member *member = type->members; member < type->members + type->member_count;
	     member++) {
		fprintf(out, "%s('%s', ", member == type->members ? "" : ", ", member->name);
		print_dtype(out, member->scalar);
		if (member->count > 1)
			fprintf(out, ", (%zu,)", member->count);
		fputc(')', out);
	}
	fputc(']', out);
}

/* The shape that the values came in, if that still describes them. */
static struct shape saved_shape(const struct values *values)
{
	size_t per_value = value_type_is_struct(&values->type) ? 1 : values->type.numbers, items = 1;
	for (unsigned i = 0; i < values->shape.rank; i++)
		items *= values->shape.size[i];
	if (values->shape.rank && items == values->count * per_value)
		return values->shape;
	return (struct shape){ per_value > 1 ? 2 : 1, { values->count, per_value } };
}

static void print_header(FILE *out, const struct values *values)
{
	fputs("{'descr': ", out);
	if (value_type_is_struct(&values->type))
		print_fields(out, &values->type);
	else
		print_dtype(out, values->type.members[0].scalar);
	fputs(", 'fortran_order': False, 'shape': (", out);
	struct shape shape = saved_shape(values);
	for (unsigned i = 0; i < shape.rank; i++)
		fprintf(out, "%s%zu", i ? ", " : "", shape.size[i]);
	fputs(shape.rank == 1 ? ",), }" : "), }", out);
}

/* Version 3 allows a long header, and UTF-8 in it. */
static unsigned char version_for(const char *header, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (!isascii(header[i]))
			return 3;
	return size + HEADER_ALIGNMENT > UINT16_MAX ? 3 : 1;
}

void npy_write(FILE *out, const struct values *values)
{
	char *header = NULL;
	size_t size = 0;
	FILE *memory = require_memory(open_memstream(&header, &size));
	print_header(memory, values);
	require_memory(fclose(memory) ? NULL : header);
	unsigned char version = version_for(header, size);
	size_t length_bytes = version == 1 ? 2 : 4, start = MAGIC_BYTES + VERSION_BYTES + length_bytes;
	uint32_t length = align_up(start + size + 1, HEADER_ALIGNMENT) - start;
	fprintf(out, "%s%c%c", magic, version, 0);
	fwrite(&length, length_bytes, 1, out);
	fprintf(out, "%-*s\n", (int)length - 1, header);
	free(header);

	/* Without the device's padding. */
	const struct value_type *type = &values->type;
	for (size_t i = 0; i < values->count; i++)
		for (const struct member *member = type->members; member < type->members + type->member_count;
		     member++)
			fwrite(values->data + i * type->bytes + member->offset, member->scalar->bytes,
			       member->count, out);
}
