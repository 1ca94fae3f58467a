/* Reads a shared library's dynamic section, version definitions and hash table. */
#include "format/shared_library.h"

const char *read_dynamic_section(struct worker *worker, struct shared_library *library)
{
    const struct elf_section *section = find_elf_section(library->elf, SHT_DYNAMIC);
    struct string_table strings;
    if (!section || !open_string_table(&strings, library->elf, section->link))
        return "its dynamic section is missing or damaged";
    const struct elf_dynamic *entries = (const struct elf_dynamic *)elf_contents(library->elf, section).data;
    for (size_t index = 0; index < section->size / sizeof *entries && entries[index].tag != DT_NULL;
         index++) {
        const char *text = string_at(strings, entries[index].value);
        int64_t tag = entries[index].tag;
        if (tag == DT_SONAME)
            library->soname = text;
        else if (tag == DT_NEEDED)
            PUSH(worker, &library->needed, text);
        else if (tag == DT_RUNPATH || (tag == DT_RPATH && !library->runpath))
            library->runpath = text;
        else if (tag == DT_FLAGS_1)
            library->is_program = entries[index].value & DF_1_PIE;
    }
    return NULL;
}

static const char *read_versions(struct worker *worker, struct shared_library *library)
{
    const struct elf_file *elf = library->elf;
    const struct elf_section *table = find_elf_section(elf, SHT_GNU_versym);
    if (table && table->size / 2 < elf->symbol_count)
        return "its table of symbol versions is too short";
    library->versions = table ? elf_contents(elf, table).data : NULL;
    const struct elf_section *section = find_elf_section(elf, SHT_GNU_verdef);
    struct bytes rest = section ? elf_contents(elf, section) : (struct bytes){0};
    while (rest.size >= sizeof(struct elf_version_definition)) {
        const struct elf_version_definition *definition = (const struct elf_version_definition *)rest.data;
        if (definition->names_offset > rest.size - sizeof(struct elf_version_name) ||
            definition->next_offset > rest.size)
            return "its version definitions are damaged";
        const struct elf_version_name *name =
            (const struct elf_version_name *)(rest.data + definition->names_offset);
        while (library->version_names.count <= definition->index)
            PUSH(worker, &library->version_names, NULL);
        library->version_names.items[definition->index] = string_at(elf->symbol_names, name->name);
        if (definition->next_offset == 0)
            break;
        rest = (struct bytes){rest.data + definition->next_offset, rest.size - definition->next_offset};
    }
    return NULL;
}

static const char *read_gnu_hash(struct shared_library *library, struct bytes table)
{
    if (table.size < 16)
        return "its hash table is damaged";
    uint64_t filter_count = read32(table.data + 8);
    library->has_gnu_hash = true;
    library->bucket_count = read32(table.data);
    library->first_hashed = read32(table.data + 4);
    library->filter_mask = (uint32_t)filter_count - 1;
    library->filter_shift = read32(table.data + 12) % 32;
    uint64_t chains_offset = 16 + filter_count * 8 + (uint64_t)library->bucket_count * 4;
    if (filter_count == 0 || chains_offset > table.size)
        return "its hash table is damaged";
    library->filter = table.data + 16;
    library->buckets = library->filter + filter_count * 8;
    library->chains = table.data + chains_offset;
    library->hashed_end = (uint32_t)min_u64(library->elf->symbol_count,
                                            library->first_hashed + (table.size - chains_offset) / 4);
    /* Only defined symbols are hashed, and they come last; but a table with none says little. */
    if (library->hashed_end > library->first_hashed && library->hashed_end == library->elf->symbol_count)
        library->references_end = library->first_hashed;
    return NULL;
}

static const char *read_sysv_hash(struct shared_library *library, struct bytes table)
{
    if (table.size < 8 || read32(table.data) > (table.size - 8) / 4)
        return "its hash table is damaged";
    library->bucket_count = read32(table.data);
    library->buckets = table.data + 8;
    library->chains = library->buckets + (size_t)library->bucket_count * 4;
    library->hashed_end =
        (uint32_t)min_u64(library->elf->symbol_count, (table.size - 8) / 4 - library->bucket_count);
    return NULL;
}

/* A stub that only lists a library's symbols is never loaded, and so may lack a hash table. */
static struct bytes make_sysv_hash(struct worker *worker, const struct elf_file *elf)
{
    size_t count = elf->symbol_count;
    uint32_t *words = NEW_ARRAY(worker, uint32_t, 2 + 2 * count), *buckets = words + 2,
             *chains = buckets + count;
    words[0] = words[1] = elf->symbol_count;
    for (uint32_t index = elf->first_global; index < count; index++) {
        const char *name = elf_symbol_name(elf, index);
        uint32_t *bucket = &buckets[elf_sysv_hash(name, strlen(name)) % count];
        chains[index] = *bucket;
        *bucket = index;
    }
    return (struct bytes){(const uint8_t *)words, (2 + 2 * count) * sizeof *words};
}

const char *open_shared_library(struct worker *worker, struct shared_library *library,
                                const struct elf_file *elf)
{
    *library = (struct shared_library){.elf = elf, .references_end = elf->symbol_count};
    const char *problem = read_dynamic_section(worker, library);
    if (library->is_program)
        return "it is a position-independent program, which cannot be linked against";
    if (problem || (problem = read_versions(worker, library)) != NULL)
        return problem;
    const struct elf_section *table = find_elf_section(elf, SHT_GNU_HASH);
    if (table)
        return read_gnu_hash(library, elf_contents(elf, table));
    table = find_elf_section(elf, SHT_HASH);
    return read_sysv_hash(library, table ? elf_contents(elf, table) : make_sysv_hash(worker, elf));
}

struct wanted_name want_name(const char *name, size_t length)
{
    struct wanted_name wanted = {name, length};
    const char *at = memchr(name, '@', length);
    if (at) {
        wanted.length = (size_t)(at - name);
        wanted.version = (struct bytes){(const uint8_t *)at + 1, length - wanted.length - 1};
    }
    wanted.gnu_hash = elf_gnu_hash(name, wanted.length);
    return wanted;
}

static bool string_is(const char *string, const void *bytes, size_t length)
{
    return strncmp(string, bytes, length) == 0 && string[length] == '\0';
}

static bool defines(const struct shared_library *library, uint32_t index, const struct wanted_name *wanted)
{
    const struct elf_file *elf = library->elf;
    if (index < elf->first_global || elf->symbols[index].section == SHN_UNDEF ||
        !string_is(elf_symbol_name(elf, index), wanted->name, wanted->length))
        return false;
    uint16_t version = shared_symbol_version(library, index);
    if (!wanted->version.data)
        return version != VER_NDX_LOCAL && !(version & ELF_VERSION_HIDDEN);
    const char *name = shared_version_name(library, index);
    return name && string_is(name, wanted->version.data, wanted->version.size);
}

static uint32_t find_by_gnu_hash(const struct shared_library *library, const struct wanted_name *wanted)
{
    uint32_t hash = wanted->gnu_hash;
    uint64_t word = read64(library->filter + (size_t)(hash / 64 & library->filter_mask) * 8);
    if (!(word >> hash % 64 & word >> (hash >> library->filter_shift) % 64 & 1))
        return 0;
    uint32_t index = read32(library->buckets + (size_t)(hash % library->bucket_count) * 4);
    for (; index >= library->first_hashed && index < library->hashed_end; index++) {
        uint32_t chained = read32(library->chains + (size_t)(index - library->first_hashed) * 4);
        if ((chained | 1) == (hash | 1) && defines(library, index, wanted))
            return index;
        if (chained & 1)
            break;
    }
    return 0;
}

static uint32_t find_by_sysv_hash(const struct shared_library *library, const struct wanted_name *wanted)
{
    uint32_t hash = elf_sysv_hash(wanted->name, wanted->length);
    uint32_t index = read32(library->buckets + (size_t)(hash % library->bucket_count) * 4);
    for (uint32_t steps = 0; index != 0 && index < library->hashed_end && steps < library->hashed_end;
         steps++) {
        if (defines(library, index, wanted))
            return index;
        index = read32(library->chains + (size_t)index * 4);
    }
    return 0;
}

uint32_t find_shared_symbol(const struct shared_library *library, const struct wanted_name *wanted)
{
    if (library->bucket_count == 0)
        return 0;
    return library->has_gnu_hash ? find_by_gnu_hash(library, wanted) : find_by_sysv_hash(library, wanted);
}
