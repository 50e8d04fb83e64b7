#include "build/binary.h"

#include "util/hash.h"

enum { BINARY_VERSION = 1 };

static const char magic[8] = { 'C', 'H', 'R', 'O', 'N', 'O', 'C', 'L' };

void binary_write(const struct binary *binary, struct byte_writer *out)
{
	write_bytes(out, magic, sizeof magic);
	write_u32(out, BINARY_VERSION);
	write_u32(out, binary->type);
	write_string(out, binary->target);
	write_u64(out, binary->code.size);
	write_bytes(out, binary->code.data, binary->code.size);
	write_u64(out, hash64(out->data, out->size));
}

const char *binary_read(struct binary *binary, struct span bytes)
{
	struct byte_reader in = { .data = bytes.data, .left = bytes.size };
	const void *start = read_bytes(&in, sizeof magic);
	if (!start || memcmp(start, magic, sizeof magic) != 0)
		return "was not made by ChronoCL";
	if (read_u32(&in) > BINARY_VERSION)
		return "comes from a later release";
	binary->type = read_u32(&in);
	binary->target = read_string(&in);
	binary->code.size = read_u64(&in);
	binary->code.data = read_bytes(&in, binary->code.size);
	size_t checked = bytes.size - in.left;
	uint64_t checksum = read_u64(&in);
	if (in.failed)
		return "is truncated";
	return in.left || checksum != hash64(bytes.data, checked) ? "has been altered" : NULL;
}
