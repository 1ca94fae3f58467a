/* Targets: what each symbol stands for, in the few bits that relocations ask about. */
#include "layout/passes.h"

#include "base/diagnostic.h"
#include "base/name_map.h"
#include "model/pieces.h"
#include "model/slots.h"
#include "model/symbol_table.h"
#include "reloc/prefetch.h"

enum {
    FINALIZE_RUN = 4096
};

struct binding {
    struct layout *layout;
    struct id_lists roots, outside;
};

static uint16_t traits_of_type(uint8_t type)
{
    static const uint16_t TRAITS[16] = {[STT_FUNC] = TARGET_FUNCTION,
                                        [STT_TLS] = TARGET_TLS,
                                        [STT_GNU_IFUNC] = TARGET_FUNCTION | TARGET_IFUNC};
    return TRAITS[type];
}

static struct target target_in_section(const struct layout *layout, uint32_t id, uint64_t offset,
                                       uint8_t type)
{
    const struct section *section = section_at(layout, id);
    if (id == 0 || LOAD(section->state) == SECTION_DISCARDED)
        return (struct target){.traits = TARGET_MISSING | TARGET_ABSOLUTE | TARGET_DEAD};
    uint16_t traits = traits_of_type(type) | (section->flags & SHF_TLS ? TARGET_TLS : 0) |
                      (section->flags & SECTION_LARGE ? TARGET_FAR : 0) |
                      (type == STT_SECTION && section->is_edited ? TARGET_PIECEWISE : 0);
    return (struct target){offset, id, traits};
}

static struct target defined_target(struct layout *layout, const struct placed_file *placed, uint32_t index,
                                    uint32_t section)
{
    const struct elf_symbol *entry = &placed->file->elf.symbols[index];
    if (UNLIKELY(elf_symbol_type(entry) == STT_GNU_IFUNC || elf_symbol_binding(entry) == STB_GNU_UNIQUE) &&
        !LOAD(layout->uses_gnu_symbols))
        STORE(layout->uses_gnu_symbols, true);
    if (section == 0)
        return (struct target){entry->value, 0,
                               TARGET_ABSOLUTE | (traits_of_type(elf_symbol_type(entry)) & TARGET_FUNCTION)};
    return target_in_section(layout, placed->section_ids[section], entry->value, elf_symbol_type(entry));
}

static bool is_macro_table(const struct elf_file *elf, uint32_t section)
{
    return !(elf->sections[section].flags & SHF_ALLOC) &&
           strings_equal(elf_section_name(elf, section), ".debug_macro");
}

/* With -g3 each header's macros are a COMDAT group, which the main table imports through a local symbol. That
 * must go to the copy that was kept. `kept` has its id by signature; it is in the first file with the group.
 */
static void redirect_macros(struct worker *worker, const struct layout *layout,
                            const struct placed_file *placed, uint32_t *kept)
{
    const struct elf_file *elf = &placed->file->elf;
    uint32_t *replacements =
        NEW_ARRAY(worker, uint32_t, placed->dropped_locals.count ? elf->section_count : 0);
    FOR_EACH (group, &placed->file->groups) {
        struct bytes members = elf_contents(elf, &elf->sections[group->section]);
        uint32_t first = members.size >= 8 ? read32(members.data + 4) : 0;
        if (first >= elf->section_count || !is_macro_table(elf, first))
            continue;
        if (placed->section_ids[first] != 0)
            kept[group->signature] = placed->section_ids[first];
        else if (placed->dropped_locals.count > 0)
            replacements[first] = kept[group->signature];
    }
    FOR_EACH (index, &placed->dropped_locals)
        layout->targets[placed->first_local + *index] = target_in_section(
            layout, replacements[elf_symbol_section(elf, *index)], elf->symbols[*index].value, STT_NOTYPE);
}

static void redirect_all_macros(struct worker *worker, const struct layout *layout)
{
    uint32_t end = layout->link->files.count;
    while (end > 0 && layout->files[end - 1].dropped_locals.count == 0)
        end--;
    uint32_t *kept = NEW_ARRAY(worker, uint32_t, end > 0 ? layout->first_local_target : 0);
    for (uint32_t id = 0; id < end; id++)
        redirect_macros(worker, layout, &layout->files[id], kept);
}

static void bind_locals(struct worker *worker, struct layout *layout, struct placed_file *placed)
{
    const struct file *file = placed->file;
    struct symbol_list *listed = &placed->listed_locals;
    /* Symbol zero stands for no symbol, and so for a plain number. */
    if (placed->first_global > 0)
        layout->targets[placed->first_local] = (struct target){.traits = TARGET_ABSOLUTE};
    for (uint32_t index = 1; index < placed->first_global; index++) {
        __builtin_prefetch((const char *)&file->elf.symbols[index] + 1024);
        uint32_t section = elf_symbol_section(&file->elf, index);
        if (UNLIKELY(section >= file->elf.section_count))
            fail_in_input(worker, &file->input, "symbol %s lies in a section that does not exist",
                          elf_symbol_name(&file->elf, index));
        struct target target = defined_target(layout, placed, index, section);
        layout->targets[placed->first_local + index] = target;
        listed->symbols[listed->count] =
            (struct listed_symbol){index, target.section, file->elf.symbols[index].name};
        listed->count +=
            elf_symbol_type(&file->elf.symbols[index]) != STT_SECTION && !(target.traits & TARGET_DEAD);
        if (file->dropped && file->dropped[section] && is_macro_table(&file->elf, section))
            PUSH(worker, &placed->dropped_locals, index);
    }
}

/* Whether a shared library's own references to a symbol stay with its own definition. */
static bool binds_locally(const struct link *link, const struct symbol *symbol, uint16_t traits)
{
    uint16_t flags = LOAD(symbol->flags);
    bool is_function = traits & TARGET_FUNCTION, is_weak = symbol_rank(symbol) == RANK_WEAK;
    const struct elf_symbol *entry = symbol_entry(link, symbol);
    if (flags & SYMBOL_PROTECTED)
        return true;
    if (flags & SYMBOL_LISTED || (link->settings.dynamic_list_data && !is_function) ||
        (entry && elf_symbol_binding(entry) == STB_GNU_UNIQUE))
        return false;
    const bool by_option[] = {[SYMBOLIC_ALL] = true,
                              [SYMBOLIC_FUNCTIONS] = is_function,
                              [SYMBOLIC_NON_WEAK] = !is_weak,
                              [SYMBOLIC_NON_WEAK_FUNCTIONS] = is_function && !is_weak};
    return link->has_dynamic_list || by_option[link->settings.symbolic];
}

static uint16_t export_traits(const struct link *link, const struct symbol *symbol, uint16_t traits)
{
    uint16_t flags = LOAD(symbol->flags);
    if (!link->is_dynamic || traits & TARGET_MISSING || symbol_stays_local(link, symbol))
        return 0;
    if (!makes_program(link))
        return TARGET_EXPORTED |
               (makes_shared_library(link) && !binds_locally(link, symbol, traits) ? TARGET_IMPORTED : 0);
    bool is_listed_data = link->settings.dynamic_list_data && !(traits & TARGET_FUNCTION);
    return link->settings.export_dynamic || is_listed_data || flags & (SYMBOL_SEEN_BY_SHARED | SYMBOL_LISTED)
               ? TARGET_EXPORTED
               : 0;
}

static struct target undefined_target(const struct link *link, const struct symbol *symbol)
{
    const struct settings *settings = &link->settings;
    uint16_t flags = LOAD(symbol->flags);
    bool is_strong = flags & SYMBOL_STRONGLY_REFERENCED;
    bool may_import = !(flags & (SYMBOL_HIDDEN | SYMBOL_PROTECTED));
    bool is_imported = may_import && (makes_shared_library(link) || link->interpreter) &&
                       (is_strong || choose(settings->dynamic_undefined_weak, true));
    /* A version can be asked only of a library that is known to define it. */
    bool may_wait = makes_shared_library(link) && !memchr(symbol->name, '@', symbol->length);
    bool is_missing = is_strong && !(flags & SYMBOL_MAY_BE_UNDEFINED) &&
                      (!may_import || choose(settings->report_undefined, !may_wait));
    /* A missing symbol that will not be reported after all, such as an unused personality routine, is zero.
     */
    is_imported &= !is_missing || settings->warn_unresolved || settings->noinhibit_exec;
    return (struct target){.traits = TARGET_UNDEFINED | (is_imported ? TARGET_IMPORTED : TARGET_ABSOLUTE) |
                                     (is_missing ? TARGET_MISSING : 0)};
}

static struct target linker_target(const struct layout *layout, const struct symbol *symbol)
{
    uint32_t index = (uint32_t)LOAD(symbol->claim);
    const struct linker_symbol *definition = &layout->link->linker_symbols.items[index];
    if (definition->section_name && layout->bounded_sections[index].count == 0)
        return undefined_target(layout->link, symbol);
    uint16_t traits = (definition->is_absolute ? TARGET_ABSOLUTE : 0) |
                      (definition->kind == LINKER_SYMBOL_TLS_BASE ? TARGET_TLS : 0);
    const struct elf_symbol *original =
        symbol_entry(layout->link, symbol_at(layout->link, definition->alias));
    if (original)
        traits |=
            traits_of_type(elf_symbol_type(original)) | (original->section == SHN_ABS ? TARGET_ABSOLUTE : 0);
    return (struct target){0, layout->first_anchor + index, traits};
}

/* A bare label in code, as assembly without .type leaves, is a function. */
static struct target shared_target(const struct elf_file *library, const struct elf_symbol *entry)
{
    bool is_code_label = elf_symbol_type(entry) == STT_NOTYPE && entry->size == 0 &&
                         entry->section < library->section_count &&
                         library->sections[entry->section].flags & SHF_EXECINSTR;
    uint16_t traits =
        traits_of_type(is_code_label ? STT_FUNC : elf_symbol_type(entry)) & (uint16_t)~TARGET_IFUNC;
    return (struct target){.traits = traits | TARGET_IMPORTED | TARGET_SHARED};
}

static struct target global_target(struct layout *layout, const struct symbol *symbol)
{
    const struct link *link = layout->link;
    enum rank rank = symbol_rank(symbol);
    if (rank == RANK_LINKER)
        return linker_target(layout, symbol);
    if (rank == RANK_COMMON)
        return target_in_section(layout, layout->first_common + find_common(link, symbol), 0, STT_OBJECT);
    if (rank != RANK_SHARED)
        return undefined_target(link, symbol);
    return shared_target(&symbol_file(link, symbol)->elf, symbol_entry(link, symbol));
}

static bool is_root(const struct link *link, const struct symbol *symbol, struct target target)
{
    return target.traits & TARGET_EXPORTED || LOAD(symbol->flags) & SYMBOL_ROOT ||
           (link->settings.gc_keep_exported && !(LOAD(symbol->flags) & SYMBOL_HIDDEN));
}

static bool is_defined_by_object(const struct symbol *symbol)
{
    return symbol_rank(symbol) == RANK_STRONG || symbol_rank(symbol) == RANK_WEAK;
}

/* "name@@VERSION" is the same symbol as the "name" beside it, but an object must pass the version on. */
static bool names_default_version(const struct link *link, const struct file *file, uint32_t index)
{
    return UNLIKELY(file->has_versions) && makes_object(link) &&
           strstr(elf_symbol_name(&file->elf, index), "@@") &&
           symbol_file(link, symbol_at(link, file_symbol_id(file, index))) == file;
}

static void list_global(const struct link *link, struct placed_file *placed, uint32_t index, uint32_t section)
{
    const struct file *file = placed->file;
    const struct symbol *symbol = symbol_at(link, target_id(placed, index));
    struct symbol_list *list =
        symbol_is_localized(link, symbol) ? &placed->listed_locals : &placed->listed_globals;
    size_t length = file->has_versions ? strlen(elf_symbol_name(&file->elf, index)) : symbol->length;
    list->symbols[list->count++] =
        (struct listed_symbol){index, section, file->elf.symbols[index].name, (uint32_t)length};
}

static void bind_globals(struct worker *worker, struct layout *layout, struct placed_file *placed)
{
    const struct link *link = layout->link;
    const struct file *file = placed->file;
    for (uint32_t index = placed->first_global; index < placed->symbol_count; index++) {
        prefetch_definition(layout, placed, index);
        if (file->elf.symbols[index].section == SHN_UNDEF)
            continue;
        uint32_t id = target_id(placed, index), section = elf_symbol_section(&file->elf, index);
        const struct symbol *symbol = symbol_at(link, id);
        bool is_owner = !(file->dropped && file->dropped[section]) && file_owns_symbol(file, index, symbol);
        if (!is_owner && !names_default_version(link, file, index))
            continue;
        struct target target =
            symbol_rank(symbol) == RANK_COMMON
                ? (struct target){.section = layout->first_common + find_common(link, symbol)}
                : defined_target(layout, placed, index, section);
        if (!(target.traits & TARGET_DEAD))
            list_global(link, placed, index, target.section);
        if (!is_owner || !is_defined_by_object(symbol))
            continue;
        target.traits |= export_traits(link, symbol, target.traits);
        if (is_root(link, symbol, target))
            PUSH(worker, &placed->root_symbols, id);
        layout->targets[id] = target;
    }
}

static void keep_list(struct worker *worker, const struct layout *layout, struct symbol_list *list)
{
    if (layout->settings->strip == STRIP_ALL)
        list->count = 0;
    list->symbols = keep_array(worker, list->symbols, list->count, sizeof *list->symbols);
}

void bind_file_symbols(struct worker *worker, struct layout *layout, struct placed_file *placed)
{
    struct listed_symbol *room = borrow_room(worker, (size_t)placed->symbol_count * 2, sizeof *room);
    placed->listed_locals.symbols = room;
    placed->listed_globals.symbols = room + placed->symbol_count;
    bind_locals(worker, layout, placed);
    bind_globals(worker, layout, placed);
    keep_list(worker, layout, &placed->listed_locals);
    keep_list(worker, layout, &placed->listed_globals);
}

static void bind_other_globals(struct worker *worker, void *context, uint32_t first, uint32_t end)
{
    struct binding *binding = context;
    struct layout *layout = binding->layout;
    const struct link *link = layout->link;
    for (uint32_t id = first; id < end; id++) {
        const struct symbol *symbol = symbol_at(link, id);
        if (symbol_rank(symbol) == RANK_NONE || is_defined_by_object(symbol))
            continue;
        struct target target = global_target(layout, symbol);
        if (target.traits & (TARGET_UNDEFINED | TARGET_SHARED))
            list_id(worker, &binding->outside, id);
        else
            target.traits |= export_traits(link, symbol, target.traits);
        if (is_root(link, symbol, target))
            list_id(worker, &binding->roots, id);
        layout->targets[id] = target;
    }
}

static void find_bounded_sections(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    layout->bounded_sections = NEW_ARRAY(worker, id_vector, link->linker_symbols.count);
    uint32_t *owners = NEW_ARRAY(worker, uint32_t, link->linker_symbols.count);
    struct name_map names = {0};
    for (uint32_t index = 0; index < link->linker_symbols.count; index++) {
        const char *name = link->linker_symbols.items[index].section_name;
        owners[index] = name ? name_map_intern(worker, &names, name, strlen(name), index) : index;
    }
    for (uint32_t file = 0; names.count > 0 && file < link->files.count; file++) {
        FOR_EACH (id, &layout->files[file].named_sections) {
            const char *name = section_name(layout, section_at(layout, *id));
            uint32_t owner = name_map_find(&names, name, strlen(name));
            if (owner != NAME_ABSENT)
                PUSH(worker, &layout->bounded_sections[owner], *id);
        }
    }
    for (uint32_t index = 0; index < link->linker_symbols.count; index++)
        layout->bounded_sections[index] = layout->bounded_sections[owners[index]];
}

void create_targets(struct worker *worker, struct layout *layout)
{
    const struct link *link = layout->link;
    find_bounded_sections(worker, layout);
    struct binding binding = {layout};
    visit_symbols(worker, link, 3, bind_other_globals, &binding);
    keyed_vector roots = sort_by_claim(worker, link, join_lists(worker, &binding.roots));
    FOR_EACH (root, &roots)
        PUSH(worker, &layout->root_symbols, (uint32_t)root->value);
    for (const struct placed_file *placed = layout->files; placed < layout->files + link->files.count;
         placed++)
        APPEND(worker, &layout->root_symbols, &placed->root_symbols);
    redirect_all_macros(worker, layout);
    layout->outside_symbols = join_lists(worker, &binding.outside);
    note_warnings(worker, layout);
}

static void finalize_run(struct worker *worker, void *context, uint32_t run)
{
    (void)worker;
    const struct layout *layout = context;
    struct target *end = layout->targets + min_u64((uint64_t)(run + 1) * FINALIZE_RUN, layout->target_count);
    for (struct target *target = layout->targets + (size_t)run * FINALIZE_RUN; target < end; target++) {
        if (end - target > 32)
            __builtin_prefetch(section_at(layout, target[32].section));
        const struct section *section = section_at(layout, target->section);
        uint8_t state = LOAD(section->state);
        if (state == SECTION_FOLDED)
            target->traits |= TARGET_FOLDED;
        if (state != SECTION_LIVE && state != SECTION_FOLDED && section->kind != SECTION_ANCHOR) {
            target->traits = (target->traits | TARGET_DEAD) & (uint16_t)~TARGET_PIECEWISE;
            target->value = 0;
        } else if (!(target->traits & TARGET_PIECEWISE)) {
            target->value = section->is_edited ? section_offset_address(layout, section, target->value)
                                               : section->address + target->value;
        }
    }
}

void finalize_targets(struct worker *worker, struct layout *layout)
{
    parallel_for(worker, (layout->target_count + FINALIZE_RUN - 1) / FINALIZE_RUN,
                 (uint64_t)layout->target_count * 6, finalize_run, layout);
    layout->has_final_addresses = true;
    FOR_EACH (set, &layout->slots->sets) {
        struct target *target = &layout->targets[set->target];
        set->own_address = target->value;
        if (LOAD(target->needs) & NEED_CANONICAL_PLT)
            target->value = plt_entry_address(layout, set->plt);
    }
}
