/* .symtab lists the locals of each file, then the globals of each. Every such run is one part of both
 * .symtab and .strtab, so they are chosen and written in parallel. */
#include "synth/symbols.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/name_map.h"
#include "model/kept_relocations.h"
#include "model/slots.h"
#include "reloc/prefetch.h"

struct symbol_tables {
    const struct layout *layout;
    uint32_t file_count;
    struct symbol_list *runs; /* Each file's locals, then each file's globals. */
    uint64_t *symbol_offsets, *name_offsets, *index_offsets;
    struct name_map *retained;
};

static void set_symbol_output(struct output_symbol *symbol, uint32_t output)
{
    symbol->entry.section = output == 0 ? SHN_ABS : output < SHN_LORESERVE ? (uint16_t)output : SHN_XINDEX;
    symbol->extended_index = symbol->entry.section == SHN_XINDEX ? output : 0;
}

void locate_symbol(const struct layout *layout, struct output_symbol *symbol, const struct target *target,
                   uint64_t address)
{
    set_symbol_output(symbol, section_at(layout, target->section)->output);
    symbol->entry.value = address - (target->traits & TARGET_TLS ? layout->tls.address : 0);
}

static struct output_symbol describe_definition(const struct layout *layout, const struct elf_symbol *entry,
                                                uint32_t id)
{
    const struct target *target = &layout->targets[id];
    struct output_symbol symbol = {*entry};
    bool has_moved = LOAD(target->needs) & NEED_CANONICAL_PLT;
    locate_symbol(layout, &symbol, target, has_moved ? slots_of(layout, id)->own_address : target->value);
    const struct section *section = section_at(layout, target->section);
    if (section->is_edited && section->kind == SECTION_PLAIN)
        symbol.entry.size = section_offset_address(layout, section, entry->value + entry->size) -
                            section_offset_address(layout, section, entry->value);
    return symbol;
}

/* A reference is weak only if all references are. */
static struct output_symbol describe_reference(const struct layout *layout, const struct elf_symbol *entry,
                                               uint32_t id)
{
    const struct target *target = &layout->targets[id];
    bool is_strong = LOAD(symbol_at(layout->link, id)->flags) & SYMBOL_STRONGLY_REFERENCED || !entry;
    uint8_t type = target->traits & TARGET_FUNCTION ? STT_FUNC : entry ? elf_symbol_type(entry) : STT_NOTYPE;
    struct elf_symbol reference = {.info = elf_symbol_info(is_strong ? STB_GLOBAL : STB_WEAK, type),
                                   .other = entry ? entry->other & 0xfc : 0};
    reference.value = LOAD(target->needs) & NEED_CANONICAL_PLT ? target->value : 0;
    return (struct output_symbol){reference};
}

static uint8_t visibility_of(const struct symbol *global)
{
    uint16_t flags = LOAD(global->flags);
    return flags & SYMBOL_HIDDEN ? STV_HIDDEN : flags & SYMBOL_PROTECTED ? STV_PROTECTED : STV_DEFAULT;
}

/* An object leaves undefined and common symbols to the next link. */
static struct output_symbol describe_unsettled(const struct layout *layout, const struct elf_symbol *entry,
                                               uint32_t id)
{
    const struct symbol *global = symbol_at(layout->link, id);
    struct output_symbol symbol = describe_reference(layout, entry, id);
    if (elf_is_common(entry)) {
        const struct common_symbol *common = &layout->link->commons.items[find_common(layout->link, global)];
        symbol.entry =
            (struct elf_symbol){0, entry->info, 0, entry->section, common->alignment, common->size};
    }
    symbol.entry.other |= visibility_of(global);
    return symbol;
}

static struct output_symbol describe_global_entry(const struct layout *layout, const struct elf_symbol *entry,
                                                  uint32_t id, bool is_local)
{
    const struct link *link = layout->link;
    const struct symbol *global = symbol_at(link, id);
    const struct target *target = &layout->targets[id];
    if (UNLIKELY(makes_object(link)) && entry && (target->traits & TARGET_UNDEFINED || elf_is_common(entry)))
        return describe_unsettled(layout, entry, id);
    if (target->traits & (TARGET_UNDEFINED | TARGET_SHARED) && target->section == 0)
        return describe_reference(layout, entry, id);
    struct elf_symbol invented = {
        .info = elf_symbol_info(STB_GLOBAL, target->traits & TARGET_TLS ? STT_TLS : STT_NOTYPE)};
    if (!entry) {
        const struct elf_symbol *original = symbol_entry(
            link, symbol_at(link, link->linker_symbols.items[(uint32_t)LOAD(global->claim)].alias));
        if (original)
            invented = (struct elf_symbol){.info = elf_symbol_info(STB_GLOBAL, elf_symbol_type(original)),
                                           .size = original->size};
    }
    struct output_symbol symbol = describe_definition(layout, entry ? entry : &invented, id);
    if (symbol_rank(global) == RANK_COMMON)
        symbol.entry.size = section_at(layout, target->section)->size;
    uint8_t type = elf_symbol_type(&symbol.entry) == STT_COMMON ? STT_OBJECT : elf_symbol_type(&symbol.entry);
    symbol.entry.info = elf_symbol_info(is_local ? STB_LOCAL : elf_symbol_binding(&symbol.entry), type);
    symbol.entry.other = (symbol.entry.other & 0xfc) | visibility_of(global);
    return symbol;
}

struct output_symbol describe_global(const struct layout *layout, uint32_t id)
{
    return describe_global_entry(layout, symbol_entry(layout->link, symbol_at(layout->link, id)), id, false);
}

static struct output_symbol describe_chosen(const struct symbol_tables *tables, uint32_t part, uint32_t index)
{
    const struct layout *layout = tables->layout;
    const struct placed_file *placed = &layout->files[part % tables->file_count];
    bool is_local = part < tables->file_count;
    if (placed->file->kind == FILE_INTERNAL)
        return index == 0
                   ? (struct output_symbol){0}
                   : describe_global_entry(layout, symbol_entry(layout->link, symbol_at(layout->link, index)),
                                           index, is_local);
    const struct elf_symbol *entry = &placed->file->elf.symbols[index];
    if (index < placed->first_global)
        return describe_definition(layout, entry, placed->first_local + index);
    return describe_global_entry(layout, entry, target_id(placed, index), is_local);
}

/* The leading symbol at a place in the first run, or NULL. */
static const struct leading_symbol *leading_symbol(const struct layout *layout, uint32_t part, size_t at)
{
    const struct kept_relocations *kept = layout->kept_relocations;
    return UNLIKELY(part == 0) && kept && at - 1 < kept->leading.count ? &kept->leading.items[at - 1] : NULL;
}

static struct output_symbol describe_leading(const struct layout *layout,
                                             const struct leading_symbol *leading)
{
    bool is_section = layout->outputs.items[leading->output].type != SHT_GROUP;
    struct output_symbol symbol = {{.info = elf_symbol_info(STB_LOCAL, is_section ? STT_SECTION : STT_NOTYPE),
                                    .value = layout->outputs.items[leading->output].address}};
    set_symbol_output(&symbol, leading->output);
    return symbol;
}

enum {
    SYMBOL_LOOKAHEAD = 12
};

ALWAYS_INLINE void prefetch_chosen(const struct layout *layout, const struct placed_file *placed,
                                   const struct listed_symbol *chosen)
{
    uint32_t id = target_id(placed, chosen->index);
    __builtin_prefetch(&placed->file->elf.symbols[chosen->index]);
    __builtin_prefetch(&layout->targets[id]);
    __builtin_prefetch(section_at(layout, chosen->section));
    __builtin_prefetch(symbol_at(layout->link, chosen->index < placed->first_global ? 0 : id));
}

static const char *listed_name(const struct file *file, const struct listed_symbol *listed)
{
    return string_at(file->elf.symbol_names, listed->name);
}

static void write_symbols(struct worker *worker, const struct layout *layout,
                          const struct synthetic *synthetic, uint32_t part, uint8_t *out)
{
    (void)worker;
    const struct symbol_tables *tables = synthetic->context;
    const struct symbol_list *run = &tables->runs[part];
    const struct placed_file *placed = &tables->layout->files[part % tables->file_count];
    uint32_t name = (uint32_t)tables->name_offsets[part];
    for (uint32_t at = 0, ahead = placed->file->kind == FILE_OBJECT ? 0 : run->count; at < run->count; at++) {
        for (; ahead < min_u64(run->count, at + SYMBOL_LOOKAHEAD); ahead++)
            prefetch_chosen(layout, placed, &run->symbols[ahead]);
        const struct leading_symbol *leading = leading_symbol(layout, part, at);
        struct output_symbol symbol = leading ? describe_leading(layout, leading)
                                              : describe_chosen(tables, part, run->symbols[at].index);
        symbol.entry.name = run->symbols[at].length ? name : 0;
        name += run->symbols[at].length + 1;
        if (synthetic->type == SHT_SYMTAB)
            ((struct elf_symbol *)out)[at] = symbol.entry;
        else
            write32(out + (size_t)at * 4, symbol.extended_index);
    }
}

static void write_names(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                        uint32_t part, uint8_t *out)
{
    (void)worker;
    const struct symbol_tables *tables = synthetic->context;
    const struct symbol_list *run = &tables->runs[part];
    const struct file *file = layout->files[part % tables->file_count].file;
    for (uint32_t at = 0, ahead = file->kind == FILE_OBJECT ? 0 : run->count; at < run->count; at++) {
        for (; ahead < min_u64(run->count, at + SYMBOL_LOOKAHEAD); ahead++)
            prefetch_range(listed_name(file, &run->symbols[ahead]), run->symbols[ahead].length, 256);
        const struct listed_symbol *chosen = &run->symbols[at];
        const struct leading_symbol *leading = leading_symbol(layout, part, at);
        const char *name = leading                       ? leading->name
                           : file->kind == FILE_INTERNAL ? symbol_at(layout->link, chosen->index)->name
                                                         : listed_name(file, chosen);
        memcpy(out, name, chosen->length);
        out += chosen->length + 1;
    }
}

static bool is_retained(const struct symbol_tables *tables, const char *name, size_t length)
{
    return !tables->retained || length == 0 || name_map_find(tables->retained, name, length) != NAME_ABSENT;
}

static void keep_symbol(const struct symbol_tables *tables, struct symbol_list *run, uint32_t index,
                        const char *name, size_t length)
{
    if (is_retained(tables, name, length))
        run->symbols[run->count++] = (struct listed_symbol){index, .length = (uint32_t)length};
}

static bool wants_local(const struct layout *layout, uint32_t target, const char *name)
{
    const struct kept_relocations *kept = layout->kept_relocations;
    bool is_temporary = name[0] == '.' && name[1] == 'L';
    return (name[0] && layout->settings->discard != DISCARD_ALL &&
            (!is_temporary || layout->settings->discard == DISCARD_NONE)) ||
           UNLIKELY(kept && (!kept->is_named || kept->is_named[target]));
}

/* Each of these passes narrows the run where it lies. */
static void keep_live_symbols(const struct layout *layout, struct symbol_list *run)
{
    uint32_t count = 0;
    for (uint32_t at = 0, ahead = 0; at < run->count; at++) {
        for (; ahead < min_u64(run->count, at + 2 * SYMBOL_LOOKAHEAD); ahead++)
            __builtin_prefetch(section_at(layout, run->symbols[ahead].section));
        uint8_t state = LOAD(section_at(layout, run->symbols[at].section)->state);
        run->symbols[count] = run->symbols[at];
        count += state == SECTION_LIVE || state == SECTION_FOLDED;
    }
    run->count = count;
}

static void keep_wanted_symbols(const struct symbol_tables *tables, const struct placed_file *placed,
                                struct symbol_list *run)
{
    uint32_t count = 0;
    for (uint32_t at = 0, ahead = 0; at < run->count; at++) {
        for (; ahead < min_u64(run->count, at + SYMBOL_LOOKAHEAD) &&
               run->symbols[ahead].index < placed->first_global;
             ahead++)
            prefetch_range(listed_name(placed->file, &run->symbols[ahead]), 64, 128);
        struct listed_symbol listed = run->symbols[at];
        const char *name = listed_name(placed->file, &listed);
        if (listed.index < placed->first_global) {
            if (!wants_local(tables->layout, placed->first_local + listed.index, name))
                continue;
            listed.length = (uint32_t)strlen(name);
        }
        if (is_retained(tables, name, listed.length))
            run->symbols[count++] = listed;
    }
    run->count = count;
}

static const struct symbol_list *candidates_of(const struct symbol_tables *tables, uint32_t part)
{
    const struct placed_file *placed = &tables->layout->files[part % tables->file_count];
    return part < tables->file_count ? &placed->listed_locals : &placed->listed_globals;
}

/* Most lists are short, so the worker's likely next ones are fetched too. */
ALWAYS_INLINE void prefetch_candidates(const struct symbol_tables *tables, uint32_t part)
{
    if (tables->file_count * 2 - part <= 6)
        return;
    __builtin_prefetch(candidates_of(tables, part + 6));
    __builtin_prefetch(&tables->layout->files[(part + 6) % tables->file_count]);
    const struct symbol_list *next = candidates_of(tables, part + 3);
    prefetch_range(next->symbols, next->count * sizeof *next->symbols, 256);
}

static void choose_from_file(struct worker *worker, void *context, uint32_t part)
{
    (void)worker;
    const struct symbol_tables *tables = context;
    const struct placed_file *placed = &tables->layout->files[part % tables->file_count];
    struct symbol_list *run = &tables->runs[part];
    if (placed->file->kind == FILE_OBJECT) {
        prefetch_candidates(tables, part);
        *run = *candidates_of(tables, part);
        keep_live_symbols(tables->layout, run);
        keep_wanted_symbols(tables, placed, run);
    }
    uint64_t name_size = 0;
    for (uint32_t at = 0; at < run->count; at++)
        name_size += run->symbols[at].length + 1;
    tables->name_offsets[part + 1] = name_size; /* Until sum_runs. */
}

/* The null symbol, the linker's own, and those of the references that the output still makes. */
static void choose_from_linker(struct worker *worker, const struct symbol_tables *tables)
{
    const struct layout *layout = tables->layout;
    const struct link *link = layout->link;
    struct symbol_list *locals = &tables->runs[0], *globals = &tables->runs[tables->file_count];
    const struct kept_relocations *kept = layout->kept_relocations;
    uint32_t leading_count = kept ? kept->leading.count : 0;
    locals->symbols = NEW_ARRAY(worker, struct listed_symbol, link->linker_symbols.count + leading_count + 1);
    globals->symbols =
        NEW_ARRAY(worker, struct listed_symbol, link->linker_symbols.count + layout->outside_symbols.count);
    keep_symbol(tables, locals, 0, "", 0);
    for (uint32_t at = 0; at < leading_count; at++)
        keep_symbol(tables, locals, 0, kept->leading.items[at].name, kept->leading.items[at].length);
    FOR_EACH (definition, &link->linker_symbols) {
        const struct symbol *symbol = symbol_at(link, definition->symbol);
        if (!(layout->targets[definition->symbol].traits & TARGET_UNDEFINED))
            keep_symbol(tables, symbol_is_localized(link, symbol) ? locals : globals, definition->symbol,
                        symbol->name, symbol->length);
    }
    keyed_vector outside = sort_by_claim(worker, link, layout->outside_symbols);
    FOR_EACH (item, &outside) {
        const struct symbol *symbol = symbol_at(link, (uint32_t)item->value);
        const struct target *target = &layout->targets[item->value];
        if (LOAD(target->needs) || target->section || (kept && LOAD(symbol->flags) & SYMBOL_REFERENCED) ||
            (symbol_rank(symbol) == RANK_WEAK_REFERENCE && !(target->traits & TARGET_IMPORTED)))
            keep_symbol(tables, globals, (uint32_t)item->value, symbol->name, symbol->length);
    }
}

static struct name_map *read_retained_names(struct worker *worker, const char *path)
{
    struct name_map *names = NEW(worker, struct name_map);
    struct bytes contents = skip_byte_order_mark(read_file(worker, path));
    const char *text = copy_bytes(worker, contents.data, contents.size);
    for (size_t length; *(text += strspn(text, " \t\r\n")); text += length) {
        length = strcspn(text, " \t\r\n");
        name_map_intern(worker, names, text, length, 0);
    }
    return names;
}

static void sum_runs(struct worker *worker, struct symbol_tables *tables)
{
    size_t part_count = (size_t)tables->file_count * 2;
    tables->symbol_offsets = NEW_ARRAY(worker, uint64_t, part_count + 1);
    tables->index_offsets = NEW_ARRAY(worker, uint64_t, part_count + 1);
    for (size_t part = 0; part < part_count; part++) {
        tables->symbol_offsets[part + 1] =
            tables->symbol_offsets[part] + tables->runs[part].count * sizeof(struct elf_symbol);
        tables->index_offsets[part + 1] =
            tables->index_offsets[part] + (uint64_t)tables->runs[part].count * 4;
        tables->name_offsets[part + 1] += tables->name_offsets[part];
    }
    if (tables->name_offsets[part_count] > UINT32_MAX)
        fail(worker, LNK_ERROR_LIMIT, "the names of the symbols take more than 4 GiB; strip them with -s");
}

static void number_symbols(struct worker *worker, void *context, uint32_t part)
{
    (void)worker;
    const struct symbol_tables *tables = context;
    const struct placed_file *placed = &tables->layout->files[part % tables->file_count];
    const struct layout *layout = tables->layout;
    uint32_t *indices = layout->kept_relocations->symbol_indices;
    for (uint32_t local = 1;
         part < tables->file_count && placed->file->kind == FILE_OBJECT && local < placed->first_global;
         local++) {
        const struct section *section =
            section_at(layout, layout->targets[placed->first_local + local].section);
        if (section_is_live(section))
            indices[placed->first_local + local] = layout->kept_relocations->section_symbols[section->output];
    }
    for (uint32_t at = 0; at < tables->runs[part].count; at++) {
        uint32_t index = tables->runs[part].symbols[at].index;
        indices[placed->file->kind == FILE_INTERNAL ? index : target_id(placed, index)] =
            (uint32_t)(tables->index_offsets[part] / 4) + at;
    }
}

static uint32_t add_table(struct worker *worker, struct layout *layout, const struct symbol_tables *tables,
                          struct synthetic table, const uint64_t *offsets)
{
    table.context = tables;
    table.part_count = tables->file_count * 2;
    table.part_offsets = offsets;
    return add_synthetic(worker, layout, table, offsets[table.part_count]);
}

id_vector add_symbol_tables(struct worker *worker, struct layout *layout)
{
    id_vector ids = {0};
    if (layout->settings->strip == STRIP_ALL)
        return ids;
    struct symbol_tables *tables = NEW(worker, struct symbol_tables);
    *tables = (struct symbol_tables){layout, layout->link->files.count};
    tables->runs = NEW_ARRAY(worker, struct symbol_list, (size_t)tables->file_count * 2);
    if (layout->settings->retain_symbols_path)
        tables->retained = read_retained_names(worker, layout->settings->retain_symbols_path);
    tables->name_offsets = NEW_ARRAY(worker, uint64_t, (size_t)tables->file_count * 2 + 1);
    choose_from_linker(worker, tables);
    parallel_for(worker, tables->file_count * 2, layout->link->symbol_total * 6, choose_from_file, tables);
    sum_runs(worker, tables);
    if (layout->kept_relocations)
        parallel_for(worker, tables->file_count * 2, layout->link->symbol_total * 3, number_symbols, tables);

    uint32_t names =
        add_table(worker, layout, tables, (struct synthetic){".strtab", SHT_STRTAB, 0, 1, 0, write_names},
                  tables->name_offsets);
    struct synthetic symbols = {".symtab",
                                SHT_SYMTAB,
                                0,
                                8,
                                sizeof(struct elf_symbol),
                                write_symbols,
                                .linked_section = names,
                                .info = (uint32_t)(tables->index_offsets[tables->file_count] / 4)};
    layout->roles[ROLE_STRINGS] = names;
    layout->roles[ROLE_SYMBOLS] = add_table(worker, layout, tables, symbols, tables->symbol_offsets);
    PUSH(worker, &ids, layout->roles[ROLE_SYMBOLS]);
    if (layout->outputs.count > SHN_LORESERVE) {
        struct synthetic indices = {".symtab_shndx",
                                    SHT_SYMTAB_SHNDX,
                                    0,
                                    4,
                                    4,
                                    write_symbols,
                                    .linked_section = layout->roles[ROLE_SYMBOLS]};
        PUSH(worker, &ids, add_table(worker, layout, tables, indices, tables->index_offsets));
    }
    PUSH(worker, &ids, names);
    return ids;
}
