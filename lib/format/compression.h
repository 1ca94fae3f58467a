/* Compressed sections (SHF_COMPRESSED) and compact relocations (SHT_CREL). */
#pragma once

#include "format/elf.h"

/* Each returns NULL, or what is wrong with the section. */
const char *decompress_section(struct worker *worker, struct bytes *contents, uint64_t *alignment);

/* The same in two steps, for expanding straight into the output. The contents start with a struct
 * elf_compression, which gives the size. */
const char *check_compressed_section(struct worker *worker, struct bytes contents);
const char *expand_section(struct worker *worker, struct bytes contents, uint8_t *out, uint64_t size);

const char *decode_compact_relocations(struct worker *worker, struct bytes *contents);

/* Before SHF_COMPRESSED, GNU tools marked a compressed section by calling it .zdebug_NAME. */
const char *decompress_old_section(struct worker *worker, struct bytes *contents);
const char *find_debug_name(const char *old_name);

/* The name that a section has once it is expanded. */
static inline const char *expanded_name(const char *name)
{
    return UNLIKELY(name[0] == '.' && name[1] == 'z') ? find_debug_name(name) : name;
}
