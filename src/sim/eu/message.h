/* What a thread sends to a shared unit, and the registers for the reply. */
#pragma once

#include "sim/eu/eu.h"

enum space { SPACE_FLAT, SPACE_GENERAL, SPACE_SLM, SPACE_BUFFER };

struct message {
	struct eu_thread *thread;
	struct gpu *gpu;
	uint32_t descriptor, mask;
	enum space space;
	uint64_t base, size; /* A buffer's; base also offsets general state addresses. */
	const uint8_t *header;
	uint8_t *payload, *reply; /* The payload starts after the header. */
	size_t payload_bytes, reply_bytes;
};

_Noreturn static inline void unknown_message(const struct message *message)
{
	eu_fault(message->thread, "unknown-message", "not modelled");
}

static inline uint8_t *payload_at(const struct message *message, size_t offset, size_t size)
{
	if (offset + size > message->payload_bytes)
		eu_fault(message->thread, "message-length", "the payload is too short");
	return message->payload + offset;
}

static inline uint8_t *reply_at(const struct message *message, size_t offset, size_t size)
{
	if (offset + size > message->reply_bytes)
		eu_fault(message->thread, "message-length", "the reply is too short");
	return message->reply + offset;
}

static inline uint32_t header_dword(const struct message *message, size_t index)
{
	if (!message->header)
		eu_fault(message->thread, "message-length", "a block message needs a header");
	return load_u32(message->header + 4 * index);
}

/* sampler.c */
void use_sampler(struct message *message);

/* image_port.c: the data port's messages for images. */
void transfer_texels(struct message *message, enum access access);
void transfer_media_block(struct message *message, enum access access);
