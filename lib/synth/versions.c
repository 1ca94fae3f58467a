/* Symbol versions: those that the output defines, those that it needs of each library, and which each
 * dynamic symbol has (LSB, "Symbol Versioning"). */
#include "synth/dynamic_tables.h"

#include "base/diagnostic.h"
#include "format/shared_library.h"

struct version_needs {
    uint16_t **numbers; /* By file id, then by the library's own index: ours, or zero. */
    uint32_t next_number;
};

static void append_definition(struct worker *worker, struct dynamic_tables *tables, struct buffer *table,
                              const struct version_definition *version, bool is_last)
{
    uint32_t name_count = version->parents.count + 1;
    uint16_t index = (uint16_t)++tables->definition_count;
    struct elf_version_definition definition = {
        VER_DEF_CURRENT,
        index == VER_NDX_GLOBAL ? VER_FLG_BASE : 0,
        index,
        (uint16_t)name_count,
        elf_sysv_hash(version->name, strlen(version->name)),
        sizeof definition,
        is_last ? 0 : (uint32_t)(sizeof definition + name_count * sizeof(struct elf_version_name))};
    buffer_append(worker, table, &definition, sizeof definition);
    for (uint32_t at = 0; at < name_count; at++) {
        const char *text = at == 0 ? version->name : version->parents.items[at - 1];
        struct elf_version_name name = {add_dynamic_string(worker, tables, text),
                                        at + 1 == name_count ? 0 : sizeof name};
        buffer_append(worker, table, &name, sizeof name);
    }
}

static void add_definitions(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    if (link->versions.count == 0)
        return;
    struct buffer table = {0};
    append_definition(worker, layout->dynamic, &table, &(struct version_definition){module_name(link)},
                      false);
    FOR_EACH (version, &link->versions)
        append_definition(worker, layout->dynamic, &table, version,
                          version == &link->versions.items[link->versions.count - 1]);
    struct synthetic synthetic = {".gnu.version_d", SHT_GNU_verdef, SHF_ALLOC, 8,
                                  .info = layout->dynamic->definition_count};
    layout->roles[ROLE_VERSION_DEFINITIONS] = add_constant(worker, layout, synthetic, table.data, table.size);
}

static uint16_t need_version(struct worker *worker, struct version_needs *needs, const struct file *library,
                             uint32_t version)
{
    if (!needs->numbers[library->id])
        needs->numbers[library->id] = NEW_ARRAY(worker, uint16_t, library->library->version_names.count);
    uint16_t *number = &needs->numbers[library->id][version];
    if (needs->next_number >= ELF_VERSION_HIDDEN)
        fail(worker, LNK_ERROR_LIMIT, "the link needs more than %d symbol versions", ELF_VERSION_HIDDEN - 1);
    if (*number == 0)
        *number = (uint16_t)needs->next_number++;
    return *number;
}

static bool is_from_library(const struct link *link, const struct dynamic_symbol *dynamic)
{
    return dynamic->copy || symbol_rank(symbol_at(link, dynamic->target)) == RANK_SHARED;
}

enum {
    SYMBOLS_PER_RUN = 1024
};

struct numbering {
    const struct layout *layout;
    uint16_t *versions;
};

/* What a library defines is left at zero, since its version gets a number only when it is first needed. */
static void number_own_symbols(struct worker *worker, void *context, uint32_t run)
{
    (void)worker;
    const struct numbering *numbering = context;
    const struct link *link = numbering->layout->link;
    const struct dynamic_tables *tables = numbering->layout->dynamic;
    for (uint32_t index = run * SYMBOLS_PER_RUN + (run == 0);
         index < min_u64((uint64_t)(run + 1) * SYMBOLS_PER_RUN, tables->symbols.count); index++) {
        const struct symbol *symbol = symbol_at(link, tables->symbols.items[index].target);
        if (!is_from_library(link, &tables->symbols.items[index]))
            numbering->versions[index] = symbol->version             ? symbol->version
                                         : symbol_is_defined(symbol) ? link->default_version
                                                                     : VER_NDX_GLOBAL;
    }
}

static uint16_t imported_version(struct worker *worker, const struct link *link, struct version_needs *needs,
                                 const struct dynamic_symbol *dynamic)
{
    const struct symbol *symbol = symbol_at(link, dynamic->target);
    const struct file *library = dynamic->copy ? dynamic->copy->library : symbol_file(link, symbol);
    uint32_t index = dynamic->copy ? dynamic->copy->index : (uint32_t)LOAD(symbol->claim);
    if (!shared_version_name(library->library, index))
        return VER_NDX_GLOBAL;
    return need_version(worker, needs, library,
                        shared_symbol_version(library->library, index) & ~(uint32_t)ELF_VERSION_HIDDEN);
}

/* glibc refuses a program with packed relocations that does not ask for this version, so that an older
 * glibc, which would ignore them, refuses it too. */
static void need_packed_relocations(struct worker *worker, const struct link *link,
                                    struct version_needs *needs)
{
    FOR_EACH (file, &link->libraries) {
        const string_vector *names = &(*file)->library->version_names;
        for (uint32_t version = 0; (*file)->is_needed && version < names->count; version++)
            if (names->items[version] && strings_equal(names->items[version], "GLIBC_ABI_DT_RELR"))
                need_version(worker, needs, *file, version);
    }
}

static void append_needs(struct worker *worker, struct dynamic_tables *tables, struct buffer *table,
                         const struct file *library, const uint16_t *numbers)
{
    const string_vector *names = &library->library->version_names;
    uint16_t count = 0;
    for (uint32_t version = 0; version < names->count; version++)
        count = (uint16_t)(count + (numbers[version] != 0));
    struct elf_version_file file = {VER_NEED_CURRENT, count, tables->needed_names[library->id], sizeof file,
                                    (uint32_t)(sizeof file + count * sizeof(struct elf_version_need))};
    buffer_append(worker, table, &file, sizeof file);
    for (uint32_t version = 0; version < names->count; version++) {
        if (numbers[version] == 0)
            continue;
        const char *name = names->items[version];
        struct elf_version_need need = {elf_sysv_hash(name, strlen(name)), 0, numbers[version],
                                        add_dynamic_string(worker, tables, name),
                                        --count == 0 ? 0 : sizeof need};
        buffer_append(worker, table, &need, sizeof need);
    }
    tables->need_count++;
}

static void add_needs(struct worker *worker, struct layout *layout, const struct version_needs *needs)
{
    struct buffer table = {0};
    size_t last = 0;
    FOR_EACH (library, &layout->link->libraries) {
        if (!needs->numbers[(*library)->id])
            continue;
        last = table.size;
        append_needs(worker, layout->dynamic, &table, *library, needs->numbers[(*library)->id]);
    }
    if (!table.data)
        return;
    ((struct elf_version_file *)(table.data + last))->next_offset = 0;
    struct synthetic synthetic = {".gnu.version_r", SHT_GNU_verneed, SHF_ALLOC, 8,
                                  .info = layout->dynamic->need_count};
    layout->roles[ROLE_VERSION_NEEDS] = add_constant(worker, layout, synthetic, table.data, table.size);
}

void add_version_tables(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    const struct dynamic_tables *tables = layout->dynamic;
    struct version_needs needs = {NEW_ARRAY(worker, uint16_t *, link->files.count), link->versions.count + 2};
    uint16_t *versions = NEW_ARRAY(worker, uint16_t, tables->symbols.count);
    parallel_for(worker, tables->symbols.count / SYMBOLS_PER_RUN + 1, (uint64_t)tables->symbols.count * 15,
                 number_own_symbols, &(struct numbering){layout, versions});
    for (uint32_t index = 1; index < tables->symbols.count; index++)
        if (versions[index] == 0 && is_from_library(link, &tables->symbols.items[index]))
            versions[index] = imported_version(worker, link, &needs, &tables->symbols.items[index]);
    if (layout->roles[ROLE_PACKED_RELOCATIONS])
        need_packed_relocations(worker, link, &needs);
    add_definitions(worker, layout);
    add_needs(worker, layout, &needs);
    if (needs.next_number > 2)
        layout->roles[ROLE_SYMBOL_VERSIONS] =
            add_constant(worker, layout, (struct synthetic){".gnu.version", SHT_GNU_versym, SHF_ALLOC, 2, 2},
                         versions, (uint64_t)tables->symbols.count * 2);
}
