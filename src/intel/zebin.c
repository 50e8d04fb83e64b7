#include "intel/zebin.h"

#include "intel/libraries.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MACHINE_INTEL_GT = 205, MAX_IMAGE_BYTES = 1 << 30, SECTION_ALIGNMENT = 128, NOT_LOADED = -1 };
/* The EUs fetch instructions ahead, and constants are read in whole blocks. */
enum { SECTION_PADDING = 512 };
enum relocation_type { RELOCATE_ADDRESS = 1, RELOCATE_LOW_HALF, RELOCATE_HIGH_HALF };

struct relocation {
	enum relocation_type type;
	uint32_t offset; /* In the image, like the target. */
	uint64_t target;
};

struct section {
	const char *name;
	Elf_Scn *handle;
	GElf_Shdr header;
	int64_t image_offset;
};

struct reader {
	struct zebin *zebin;
	struct span file;
	Elf *elf;
	struct section *sections;
	size_t section_count;
};

void *zebin_allocate(struct zebin *zebin, size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	write_bytes(&zebin->allocations, &memory, sizeof memory);
	if (memory && !zebin->allocations.failed)
		return memory;
	free(memory);
	zebin->out_of_memory = true;
	return NULL;
}

bool zebin_refuse(struct zebin *zebin, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(zebin->complaint, sizeof zebin->complaint, format, arguments);
	va_end(arguments);
	return false;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static struct span section_bytes(const struct reader *reader, const struct section *section)
{
	return (struct span){ (const char *)reader->file.data + section->header.sh_offset,
		              section->header.sh_size };
}

static bool list_sections(struct reader *reader)
{
	GElf_Ehdr header;
	size_t names;

	if (!reader->elf || !libelf.gelf_getehdr(reader->elf, &header) ||
	    header.e_machine != MACHINE_INTEL_GT || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    libelf.elf_getshdrnum(reader->elf, &reader->section_count) || !reader->section_count ||
	    libelf.elf_getshdrstrndx(reader->elf, &names))
		return zebin_refuse(reader->zebin, "not an Intel GPU binary");
	if (!(reader->sections =
	              zebin_allocate(reader->zebin, reader->section_count, sizeof *reader->sections)))
		return false;
	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];
		const GElf_Shdr *place = &section->header;

		section->image_offset = NOT_LOADED;
		section->handle = libelf.elf_getscn(reader->elf, i);
		if (!libelf.gelf_getshdr(section->handle, &section->header) ||
		    !(section->name = libelf.elf_strptr(reader->elf, names, place->sh_name)) ||
		    (place->sh_type != SHT_NOBITS && (place->sh_offset > reader->file.size ||
		                                      place->sh_size > reader->file.size - place->sh_offset)))
			return zebin_refuse(reader->zebin, "section %zu is damaged", i);
	}
	return true;
}

static void write_zeroes(struct byte_writer *writer, size_t count)
{
	static const char zeroes[256];

	for (size_t part; count; count -= part) {
		part = min_u64(count, sizeof zeroes);
		write_bytes(writer, zeroes, part);
	}
}

static bool lay_out_image(struct reader *reader)
{
	struct byte_writer *image = &reader->zebin->image;

	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];

		if (!starts_with(section->name, ".text") && !starts_with(section->name, ".data"))
			continue;
		if (section->header.sh_type == SHT_NOBITS ||
		    image->size + section->header.sh_size > MAX_IMAGE_BYTES)
			return zebin_refuse(reader->zebin, "section %s is too large or has no contents",
			                    section->name);
		section->image_offset = (int64_t)image->size;
		write_bytes(image, section_bytes(reader, section).data, section->header.sh_size);
		write_zeroes(image, align_up(image->size + SECTION_PADDING, SECTION_ALIGNMENT) - image->size);
	}
	return !image->failed;
}

/* NULL unless it is in the image. */
static const struct section *loaded_section(const struct reader *reader, size_t index)
{
	return index < reader->section_count && reader->sections[index].image_offset != NOT_LOADED
	               ? &reader->sections[index]
	               : NULL;
}

static bool add_relocation(struct reader *reader, const struct section *list, GElf_Rela entry)
{
	const struct section *patched = loaded_section(reader, list->header.sh_info), *home;
	Elf_Scn *symbols = libelf.elf_getscn(reader->elf, list->header.sh_link);
	uint64_t type = GELF_R_TYPE(entry.r_info), size = type == RELOCATE_ADDRESS ? 8 : 4;
	GElf_Shdr symbols_header;
	GElf_Sym symbol;

	if (!libelf.gelf_getshdr(symbols, &symbols_header) ||
	    !libelf.gelf_getsym(libelf.elf_getdata(symbols, NULL), (int)GELF_R_SYM(entry.r_info), &symbol))
		return zebin_refuse(reader->zebin, "a relocation in %s has no symbol", list->name);
	/* The compiler does not take this for an error. */
	if (!(home = loaded_section(reader, symbol.st_shndx))) {
		const char *name = libelf.elf_strptr(reader->elf, symbols_header.sh_link, symbol.st_name);

		return zebin_refuse(reader->zebin, "undefined symbol '%s'", name ? name : "");
	}
	if (type < RELOCATE_ADDRESS || type > RELOCATE_HIGH_HALF || patched->header.sh_size < size ||
	    entry.r_offset > patched->header.sh_size - size)
		return zebin_refuse(reader->zebin, "a relocation in %s has an unknown type or place",
		                    list->name);
	const struct relocation relocation = {
		.type = type,
		.offset = patched->image_offset + entry.r_offset,
		.target = home->image_offset + symbol.st_value + entry.r_addend,
	};
	write_bytes(&reader->zebin->relocations, &relocation, sizeof relocation);
	return !reader->zebin->relocations.failed;
}

static bool relocation_at(const struct section *list, int index, GElf_Rela *entry)
{
	Elf_Data *data = libelf.elf_getdata(list->handle, NULL);
	GElf_Rel plain;

	if (list->header.sh_type == SHT_RELA)
		return libelf.gelf_getrela(data, index, entry);
	if (!libelf.gelf_getrel(data, index, &plain))
		return false;
	*entry = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static bool collect_relocations(struct reader *reader)
{
	for (size_t i = 0; i < reader->section_count; i++) {
		const struct section *list = &reader->sections[i];
		GElf_Rela entry;

		/* Debug sections have relocations too. */
		if ((list->header.sh_type != SHT_REL && list->header.sh_type != SHT_RELA) ||
		    !loaded_section(reader, list->header.sh_info))
			continue;
		for (int index = 0; relocation_at(list, index, &entry); index++)
			if (!add_relocation(reader, list, entry))
				return false;
	}
	return true;
}

static const struct section *find_section(const struct reader *reader, const char *prefix, const char *rest)
{
	for (size_t i = 0; i < reader->section_count; i++) {
		const struct section *section = &reader->sections[i];

		if (section->header.sh_type != SHT_NOBITS && starts_with(section->name, prefix) &&
		    !strcmp(section->name + strlen(prefix), rest))
			return section;
	}
	return NULL;
}

static bool read_kernels(struct reader *reader)
{
	struct zebin *zebin = reader->zebin;
	const struct section *description = find_section(reader, ".ze_info", "");

	/* The compiler leaves it out of a program without kernels. */
	if (!description)
		return true;
	if (!ze_info_read(zebin, section_bytes(reader, description)))
		return false;
	for (uint32_t i = 0; i < zebin->kernel_count; i++) {
		const struct section *code = find_section(reader, ".text.", zebin->infos[i].name);

		if (!code)
			return zebin_refuse(zebin, "kernel %s has no code", zebin->infos[i].name);
		zebin->kernels[i].code_offset = code->image_offset;
	}
	return true;
}

bool zebin_read(struct zebin *zebin, struct span bytes)
{
	*zebin = (struct zebin){ 0 };
	/* libelf wants memory that it may write. */
	char *copy = malloc(bytes.size + 1);
	if (!copy) {
		zebin->out_of_memory = true;
		return false;
	}
	memcpy(copy, bytes.data, bytes.size);
	libelf.elf_version(EV_CURRENT);

	struct reader reader = { .zebin = zebin, .file = bytes, .elf = libelf.elf_memory(copy, bytes.size) };
	bool valid = list_sections(&reader) && lay_out_image(&reader) && collect_relocations(&reader) &&
	             read_kernels(&reader);

	zebin->out_of_memory |= zebin->image.failed || zebin->relocations.failed;
	libelf.elf_end(reader.elf);
	free(copy);
	return valid;
}

void zebin_finish(struct zebin *zebin)
{
	for (size_t i = 0; i < zebin->allocations.size / sizeof(void *); i++)
		free(((void **)zebin->allocations.data)[i]);
	free(zebin->allocations.data);
	free(zebin->image.data);
	free(zebin->relocations.data);
}

void zebin_place(const struct zebin *zebin, uint8_t *memory, uint64_t address)
{
	const struct relocation *relocations = (const void *)zebin->relocations.data;

	if (zebin->image.size)
		memcpy(memory, zebin->image.data, zebin->image.size);
	for (size_t i = 0; i < zebin->relocations.size / sizeof *relocations; i++) {
		enum relocation_type type = relocations[i].type;
		uint64_t value = (address + relocations[i].target) >> (type == RELOCATE_HIGH_HALF ? 32 : 0);

		memcpy(memory + relocations[i].offset, &value, type == RELOCATE_ADDRESS ? 8 : 4);
	}
}
