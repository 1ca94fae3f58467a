/* A common symbol pulls in a member that gives the variable a value, which is how Fortran's BLOCK DATA is
 * found. An archive's index does not tell such members from those where the symbol is common too, so each
 * that it lists is opened. */
#include "resolve/resolver.h"

static bool has_provided_common(const struct link *link)
{
    FOR_EACH (file, &link->files) {
        for (uint32_t index = (*file)->elf.first_global;
             (*file)->has_commons && index < (*file)->elf.symbol_count; index++) {
            const struct symbol *symbol = symbol_at(link, file_symbol_id(*file, index));
            if (symbol_rank(symbol) == RANK_COMMON && LOAD(symbol->provider) != NO_POSITION)
                return true;
        }
    }
    return false;
}

/* As in GNU ld, an archive does nothing for a common symbol that only later inputs have. */
static bool awaits_value(const struct link *link, uint32_t id, uint32_t end)
{
    const struct symbol *symbol = symbol_at(link, id);
    return symbol_rank(symbol) == RANK_COMMON && claim_position(LOAD(symbol->claim)) < end;
}

/* The first common symbol that the member gives a value, or zero. */
static uint32_t find_initialized(const struct link *link, const struct file *member, uint32_t end)
{
    const struct elf_file *elf = &member->elf;
    for (uint32_t index = elf->first_global; index < elf->symbol_count; index++) {
        if (rank_of_entry(&elf->symbols[index]) != RANK_STRONG ||
            elf_symbol_type(&elf->symbols[index]) == STT_FUNC)
            continue;
        uint32_t id = find_symbol(link, elf_symbol_name(elf, index));
        if (awaits_value(link, id, end))
            return id;
    }
    return 0;
}

/* The archive's members have the positions from `first` up to `end`. */
static bool search_archive(struct worker *worker, struct resolver *resolver, uint32_t first, uint32_t end)
{
    const struct link *link = resolver->link;
    const struct archive *archive = link->candidates.items[first].archive;
    keyed_vector offsets = {0};
    const uint32_t *ids = link->candidates.items[first].entry_ids;
    for (uint32_t entry = 0; entry < archive->symbol_count; entry++)
        if (awaits_value(link, ids[entry], end))
            PUSH(worker, &offsets, (struct keyed){archive_symbol_member(archive, entry)});
    sort_keyed(worker, offsets.items, offsets.count);
    bool has_extracted = false;
    for (uint32_t position = first; position < end; position++) {
        uint64_t offset = link->candidates.items[position].offset;
        size_t found = find_keyed(offsets.items, offsets.count, offset);
        if (link->positions[position] || found == offsets.count || offsets.items[found].key != offset)
            continue;
        const struct file *member = open_candidate(worker, resolver, position);
        uint32_t id = member && !member->holds_ir ? find_initialized(link, member, end) : 0;
        if (id != 0)
            extract_member(worker, resolver, position, id);
        has_extracted |= id != 0;
    }
    return has_extracted;
}

bool extract_block_data(struct worker *worker, struct resolver *resolver)
{
    const struct link *link = resolver->link;
    if (link->settings.no_fortran_common || !has_provided_common(link))
        return false;
    bool has_extracted = false;
    for (uint32_t first = 1, end = 1; first < link->position_count; first = end) {
        while (end < link->position_count && link->candidates.items[end].first_position == first)
            end++;
        if (link->candidates.items[first].entry_ids)
            has_extracted |= search_archive(worker, resolver, first, end);
    }
    return has_extracted;
}
