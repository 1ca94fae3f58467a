/* Conflicts between files: COMDAT groups, duplicate definitions and common symbols. */
#include "resolve/resolver.h"

#include "base/diagnostic.h"
#include "model/symbol_table.h"

enum {
    LOOKAHEAD = 12
};

struct settling {
    struct link *link;
    atomic_bool has_lost_winners;
};

static bool is_dropped(const struct file *file, uint32_t index)
{
    return file->dropped && file->dropped[elf_symbol_section(&file->elf, index)];
}

void drop_group(struct worker *worker, struct file *file, const struct group *group)
{
    const struct elf_file *elf = &file->elf;
    if (!file->dropped)
        file->dropped = allocate(worker, elf->section_count);
    file->dropped[group->section] = true;
    struct bytes members = elf_contents(elf, &elf->sections[group->section]);
    for (size_t offset = 4; offset + 4 <= members.size; offset += 4) {
        uint32_t member = read32(members.data + offset);
        if (member == 0 || member >= elf->section_count)
            fail_in_input(worker, &file->input, "a section group names a section that does not exist");
        if (elf->sections[member].type == SHT_GROUP)
            fail_in_input(worker, &file->input, "a section group holds another group");
        file->dropped_count += !file->dropped[member] && elf_holds_content(elf->sections[member].type);
        file->dropped[member] = true;
    }
}

static void drop_lost_groups(struct worker *worker, void *context, uint32_t id)
{
    struct settling *settling = context;
    const struct link *link = settling->link;
    struct file *file = link->files.items[id];
    FOR_EACH (group, &file->groups) {
        if (file->groups.items + file->groups.count - group > LOOKAHEAD)
            __builtin_prefetch(symbol_at(link, group[LOOKAHEAD].signature));
        if (!(file->dropped && file->dropped[group->section]) &&
            LOAD(symbol_at(link, group->signature)->group_owner) != file->position)
            drop_group(worker, file, group);
    }
    for (uint32_t index = file->elf.first_global; file->dropped && index < file->elf.symbol_count; index++) {
        __builtin_prefetch((const char *)&file->elf.symbols[index] + 1536);
        struct symbol *symbol = symbol_at(link, file_symbol_id(file, index));
        if (is_dropped(file, index) && file_owns_symbol(file, index, symbol)) {
            STORE(symbol->claim, make_claim(RANK_STRONG_REFERENCE, file->position, index));
            SET_BITS(symbol->flags, SYMBOL_STRONGLY_REFERENCED);
            STORE(settling->has_lost_winners, true);
        }
    }
}

/* A symbol follows the group that was kept, so where the winning definition was dropped, the rest compete
 * again. That is rare, since the first file usually wins both. */
static void offer_again(struct worker *worker, void *context, uint32_t id)
{
    (void)worker;
    const struct link *link = ((struct settling *)context)->link;
    const struct file *file = link->files.items[id];
    for (uint32_t index = file->elf.first_global; file->kind == FILE_OBJECT && index < file->elf.symbol_count;
         index++)
        if (file->elf.symbols[index].section != SHN_UNDEF && !is_dropped(file, index))
            atomic_min_u64(&symbol_at(link, file_symbol_id(file, index))->claim,
                           make_claim(rank_of_entry(&file->elf.symbols[index]), file->position, index));
}

static const char *describe_definition(struct worker *worker, const struct file *file, uint32_t index)
{
    uint32_t section = elf_symbol_section(&file->elf, index);
    if (section == 0)
        return describe_file(worker, file);
    return format_string(worker, "%s:(%s+0x%llx)", describe_file(worker, file),
                         elf_section_name(&file->elf, section),
                         (unsigned long long)file->elf.symbols[index].value);
}

/* Two names for one place, as .symver makes, or two equal constants. */
static bool define_same_value(const struct file *left, uint32_t left_index, const struct file *right,
                              uint32_t right_index)
{
    uint32_t section = elf_symbol_section(&left->elf, left_index);
    return left->elf.symbols[left_index].value == right->elf.symbols[right_index].value &&
           section == elf_symbol_section(&right->elf, right_index) && (left == right || section == 0);
}

/* The forerunner of COMDAT groups: of the sections with one such name, any will do. */
static bool is_link_once(const struct file *file, uint32_t index)
{
    uint32_t section = elf_symbol_section(&file->elf, index);
    return section != 0 && starts_with(elf_section_name(&file->elf, section), ".gnu.linkonce.");
}

static void report_duplicates(struct worker *worker, void *context, uint32_t id)
{
    const struct link *link = ((struct settling *)context)->link;
    const struct file *file = link->files.items[id];
    for (uint32_t index = file->elf.first_global; file->kind == FILE_OBJECT && index < file->elf.symbol_count;
         index++) {
        if (rank_of_entry(&file->elf.symbols[index]) != RANK_STRONG || is_dropped(file, index))
            continue;
        const struct symbol *symbol = symbol_at(link, file_symbol_id(file, index));
        if (!(LOAD(symbol->flags) & SYMBOL_CONTESTED) || symbol_rank(symbol) != RANK_STRONG)
            continue;
        const struct file *winner = symbol_file(link, symbol);
        uint32_t winner_index = (uint32_t)LOAD(symbol->claim);
        if (define_same_value(winner, winner_index, file, index) ||
            (is_link_once(winner, winner_index) && is_link_once(file, index)))
            continue;
        const char *name = symbol_name(worker, symbol);
        lnk_diagnostic details = {.severity = recoverable_severity(link),
                                  .code = LNK_ERROR_DUPLICATE_SYMBOL,
                                  .file = file->input.name,
                                  .member = file->input.member,
                                  .symbol = name};
        report(worker, details, "duplicate symbol: %s\n  defined in %s\n  defined in %s",
               display_name(worker, link, name), describe_definition(worker, winner, winner_index),
               describe_definition(worker, file, index));
    }
}

/* A common symbol takes the largest size and alignment that any file asks for. */
static void merge_common(struct worker *worker, struct link *link, const struct file *file, uint32_t index)
{
    const struct elf_symbol *entry = &file->elf.symbols[index];
    uint32_t id = file_symbol_id(file, index);
    const struct symbol *symbol = symbol_at(link, id);
    if (entry->value > ALIGNMENT_LIMIT || (entry->value & (entry->value - 1)) ||
        entry->size > SECTION_SIZE_LIMIT)
        fail_in_input(worker, &file->input, "common symbol %s has an impossible size or alignment",
                      symbol->name);
    bool is_owner = file_owns_symbol(file, index, symbol);
    if (link->settings.warn_common && !is_owner)
        report_warning(worker, LNK_ERROR_DUPLICATE_SYMBOL, "%s: %s common of %s %s %s",
                       describe_file(worker, file), symbol_rank(symbol) == RANK_COMMON ? "multiple" : "the",
                       symbol->name,
                       symbol_rank(symbol) == RANK_COMMON ? "is merged with that in"
                                                          : "is overridden by the definition in",
                       describe_file(worker, symbol_file(link, symbol)));
    if (symbol_rank(symbol) != RANK_COMMON)
        return;
    /* The owner comes first in link order, so the list is sorted by claim. */
    if (is_owner)
        PUSH(worker, &link->commons, (struct common_symbol){id, 0, 1, LOAD(symbol->claim)});
    struct common_symbol *common = &link->commons.items[find_common(link, symbol)];
    common->size = max_u64(common->size, entry->size);
    common->alignment = max_u64(common->alignment, entry->value);
}

void settle_conflicts(struct worker *worker, struct resolver *resolver)
{
    struct link *link = resolver->link;
    struct settling settling = {link};
    uint64_t group_count = 0;
    FOR_EACH (file, &link->files)
        group_count += (*file)->groups.count;
    if (group_count > 0)
        parallel_for(worker, link->files.count, group_count * 40, drop_lost_groups, &settling);
    if (LOAD(settling.has_lost_winners))
        parallel_for(worker, link->files.count, link->symbol_total * 10, offer_again, &settling);
    if (LOAD(resolver->has_contests) && !link->settings.allow_multiple_definition)
        parallel_for(worker, link->files.count, link->symbol_total * 10, report_duplicates, &settling);
    FOR_EACH (file, &link->files)
        for (uint32_t index = (*file)->elf.first_global;
             (*file)->has_commons && index < (*file)->elf.symbol_count; index++)
            if (elf_is_common(&(*file)->elf.symbols[index]))
                merge_common(worker, link, *file, index);
}
