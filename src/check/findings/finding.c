#include "check/findings/finding.h"

#include "util/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct finding new_finding(enum finding_kind kind, const char *message)
{
	return (struct finding){ .kind = kind,
		                 .count = 1,
		                 .message = message,
		                 .kernel = "",
		                 .object = "",
		                 .sides = { { .what = "" }, { .what = "" } } };
}

struct frame *add_frame(struct side *side)
{
	if (side->frame_count == MOST_FRAMES)
		return NULL;
	struct frame *frame = &side->frames[side->frame_count++];
	*frame = (struct frame){ "", "", "", "", 0, 0 };
	return frame;
}

static uint64_t side_key(const struct side *side)
{
	struct digest digest = { 0 };
	if (side->frame_count) {
		const struct frame *frame = side->frames;
		digest_add_text(&digest, frame->function);
		digest_add_text(&digest, frame->file);
		digest_add_text(&digest, frame->text);
		digest_add_text(&digest, frame->module);
		digest_add(&digest, (uint64_t[]){ frame->line, frame->address }, 2 * sizeof(uint64_t));
	}
	/*
	 * A helper is seldom the culprit, so each of its callers gets a finding. A host's wrappers are such
	 * helpers.
	 */
	for (unsigned i = 1; i < side->frame_count; i++)
		digest_add(&digest, (uint64_t[]){ side->frames[i].line, side->frames[i].address },
		           2 * sizeof(uint64_t));
	return digest.low;
}

/* Which side of a race came first is chance. */
uint64_t finding_key(const struct finding *finding)
{
	struct digest digest = { 0 };
	digest_add(&digest,
	           (uint64_t[]){ finding->kind, side_key(&finding->sides[0]) + side_key(&finding->sides[1]) },
	           2 * sizeof(uint64_t));
	digest_add_text(&digest, finding->kernel);
	digest_add_text(&digest, finding->object);
	if (finding->kind >= FINDING_API_ERROR)
		digest_add_text(&digest, finding->kind == FINDING_UNCHECKED ? finding->message
		                                                            : finding->sides[0].what);
	return digest.low;
}

const struct frame *principal_frame(const struct side *side)
{
	for (unsigned i = 0; i < side->frame_count; i++)
		if (side->frames[i].line)
			return &side->frames[i];
	return side->frame_count ? side->frames : NULL;
}

/* The program's text must not steer the terminal. */
static void print_text(FILE *stream, const char *before, const char *text)
{
	fputs(before, stream);
	for (; *text; text++)
		fputc((unsigned char)*text < ' ' || *text == '\x7f' ? ' ' : *text, stream);
}

static void print_id(FILE *stream, const char *before, const uint64_t *id, unsigned dimensions)
{
	fputs(before, stream);
	for (unsigned d = 0; d < dimensions && d < 3; d++)
		fprintf(stream, "%s%" PRIu64, d ? ", " : dimensions > 1 ? "(" : "", id[d]);
	fputs(dimensions > 1 ? ")" : "", stream);
}

static void print_frame(FILE *stream, unsigned number, const struct frame *frame)
{
	fprintf(stream, "    #%u", number);
	print_text(stream, *frame->function ? " " : "", frame->function);
	if (frame->line) {
		print_text(stream, " at ", frame->file);
		fprintf(stream, ":%" PRIu32, frame->line);
	} else if (*frame->module) {
		print_text(stream, " in ", frame->module);
		fprintf(stream, "+0x%" PRIx64, frame->address);
	} else {
		fputs(", whose program has no source lines", stream);
	}
	const char *text = frame->text;
	while (isspace((unsigned char)*text))
		text++;
	if (*text)
		print_text(stream, "\n         ", text);
	fputc('\n', stream);
}

static void print_side(FILE *stream, const struct side *side)
{
	const struct work_item *item = &side->item;
	print_text(stream, "  ", side->what);
	if (item->dimensions) {
		print_id(stream, " by work-item ", item->global_id, item->dimensions);
		print_id(stream, ", which is ", item->local_id, item->dimensions);
		print_id(stream, " in group ", item->group_id, item->dimensions);
	}
	fputc('\n', stream);
	for (unsigned i = 0; i < side->frame_count; i++)
		print_frame(stream, i, &side->frames[i]);
}

void finding_print(FILE *stream, const struct finding *finding)
{
	fprintf(stream, "chronocl: %s", finding_kinds[finding->kind].name);
	print_text(stream, *finding->kernel ? " in kernel " : "", finding->kernel);
	print_text(stream, ": ", finding->message);
	if (finding->count > 1)
		fprintf(stream, " (%" PRIu64 " times)", finding->count);
	fputc('\n', stream);
	for (int i = 0; i < 2; i++)
		if (*finding->sides[i].what)
			print_side(stream, &finding->sides[i]);
}

static void write_side(struct byte_writer *writer, const struct side *side)
{
	write_string(writer, side->what);
	write_u32(writer, side->item.dimensions);
	for (int d = 0; d < 3; d++) {
		write_u64(writer, side->item.global_id[d]);
		write_u64(writer, side->item.local_id[d]);
		write_u64(writer, side->item.group_id[d]);
	}
	write_u32(writer, side->frame_count);
	for (const struct frame *frame = side->frames; frame < side->frames + side->frame_count; frame++) {
		write_string(writer, frame->function);
		write_string(writer, frame->file);
		write_string(writer, frame->text);
		write_string(writer, frame->module);
		write_u32(writer, frame->line);
		write_u64(writer, frame->address);
	}
}

static void read_side(struct byte_reader *reader, struct side *side)
{
	side->what = read_string(reader);
	side->item.dimensions = read_u32(reader);
	for (int d = 0; d < 3; d++) {
		side->item.global_id[d] = read_u64(reader);
		side->item.local_id[d] = read_u64(reader);
		side->item.group_id[d] = read_u64(reader);
	}
	side->frame_count = read_u32(reader);
	if (side->frame_count > MOST_FRAMES || side->item.dimensions > 3) {
		reader->failed = true;
		return;
	}
	for (struct frame *frame = side->frames; frame < side->frames + side->frame_count; frame++) {
		frame->function = read_string(reader);
		frame->file = read_string(reader);
		frame->text = read_string(reader);
		frame->module = read_string(reader);
		frame->line = read_u32(reader);
		frame->address = read_u64(reader);
	}
}

void finding_write(struct byte_writer *writer, const struct finding *finding)
{
	write_u32(writer, finding->kind);
	write_u64(writer, finding->count);
	write_string(writer, finding->message);
	write_string(writer, finding->kernel);
	write_string(writer, finding->object);
	write_u32(writer, finding->has_extent);
	write_u64(writer, finding->offset);
	write_u64(writer, finding->size);
	for (int i = 0; i < 2; i++)
		write_side(writer, &finding->sides[i]);
}

bool finding_read(struct byte_reader *reader, struct finding *finding)
{
	finding->kind = read_u32(reader);
	finding->count = read_u64(reader);
	finding->message = read_string(reader);
	finding->kernel = read_string(reader);
	finding->object = read_string(reader);
	finding->has_extent = read_u32(reader);
	finding->offset = read_u64(reader);
	finding->size = read_u64(reader);
	for (int i = 0; i < 2; i++)
		read_side(reader, &finding->sides[i]);
	return !reader->failed && finding->kind < FINDING_KINDS;
}
