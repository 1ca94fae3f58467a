/* The dynamic side of a shared library: its names, its versions, and lookup through its own hash table, so
 * that a link pays only for the symbols that it asks about. */
#pragma once

#include "format/elf.h"

struct shared_library {
    const struct elf_file *elf;
    const char *soname; /* Or NULL, as is runpath. */
    const char *runpath;
    string_vector needed;
    bool is_program;
    string_vector version_names; /* By index, for the versions that it defines; NULL for the others. */
    const uint8_t *versions;     /* .gnu.version, or NULL. */
    uint32_t references_end;     /* No undefined symbol has this index or a later one. */

    bool has_gnu_hash;
    const uint8_t *filter, *buckets, *chains;
    uint32_t filter_mask, filter_shift, bucket_count, first_hashed, hashed_end;
};

/* A name to look for in several libraries. */
struct wanted_name {
    const char *name;
    size_t length;
    struct bytes version; /* No data for the default version. */
    uint32_t gnu_hash;
};

/* Splits "name@VERSION" and hashes the name. */
struct wanted_name want_name(const char *name, size_t length);

/* Returns NULL, or what is wrong with the library. */
const char *open_shared_library(struct worker *worker, struct shared_library *library,
                                const struct elf_file *elf);

/* Likewise, but it needs `elf` set, fills in only what the dynamic section says, and takes programs too. */
const char *read_dynamic_section(struct worker *worker, struct shared_library *library);

/* The index of the dynamic symbol that defines the name, or zero. */
uint32_t find_shared_symbol(const struct shared_library *library, const struct wanted_name *wanted);

/* A symbol's entry in .gnu.version. */
static inline uint16_t shared_symbol_version(const struct shared_library *library, uint32_t index)
{
    return library->versions ? read16(library->versions + (size_t)index * 2) : VER_NDX_GLOBAL;
}

/* The name of the version under which the library defines a symbol, or NULL. */
static inline const char *shared_version_name(const struct shared_library *library, uint32_t index)
{
    uint32_t version = shared_symbol_version(library, index) & ~(uint32_t)ELF_VERSION_HIDDEN;
    return version > VER_NDX_GLOBAL && version < library->version_names.count
               ? library->version_names.items[version]
               : NULL;
}
