/* Questions about sections and targets that every pass asks. */
#include "model/layout.h"

#include "format/compression.h"
#include "model/arch.h"
#include "model/pieces.h"
#include "model/slots.h"

const struct elf_section *section_header(const struct layout *layout, const struct section *section)
{
    return section->index ? &section_file(layout, section)->elf.sections[section->index] : NULL;
}

static const struct synthetic *synthetic_of(const struct layout *layout, const struct section *section)
{
    return section->kind == SECTION_SYNTHETIC ? &layout->synthetics.items[section->detail] : NULL;
}

const char *section_name(const struct layout *layout, const struct section *section)
{
    if (section->index)
        return expanded_name(elf_section_name(&section_file(layout, section)->elf, section->index));
    if (section->kind == SECTION_COMMON)
        return section->flags & SHF_TLS         ? ".tcommon"
               : section->flags & SECTION_LARGE ? "LARGE_COMMON"
                                                : "COMMON";
    return synthetic_of(layout, section) ? synthetic_of(layout, section)->name : "";
}

uint32_t section_type(const struct layout *layout, const struct section *section)
{
    if (!(section->flags & SECTION_TYPED))
        return section->flags & SECTION_ZEROED ? SHT_NOBITS : SHT_PROGBITS;
    return section->index ? section_header(layout, section)->type : synthetic_of(layout, section)->type;
}

uint64_t section_entry_size(const struct layout *layout, const struct section *section)
{
    if (section->index)
        return section->entry_size < UINT16_MAX ? section->entry_size
                                                : section_header(layout, section)->entry_size;
    return synthetic_of(layout, section) ? synthetic_of(layout, section)->entry_size : 0;
}

const char *describe_section(struct worker *worker, const struct layout *layout,
                             const struct section *section)
{
    return format_string(worker, "%s:(%s)", describe_file(worker, section_file(layout, section)),
                         section_name(layout, section));
}

uint32_t add_synthetic(struct worker *worker, struct layout *layout, struct synthetic synthetic,
                       uint64_t size)
{
    struct section section = {
        .size = size,
        .detail = layout->synthetics.count,
        .flags = section_flags_of(synthetic.type, synthetic.flags),
        .kind = SECTION_SYNTHETIC,
        .alignment_shift = alignment_shift_of(synthetic.alignment),
        .state = SECTION_LIVE,
    };
    PUSH(worker, &layout->synthetics, synthetic);
    PUSH(worker, &layout->sections, section);
    return layout->sections.count - 1;
}

uint32_t add_constant(struct worker *worker, struct layout *layout, struct synthetic synthetic,
                      const void *data, uint64_t size)
{
    uint32_t id = add_synthetic(worker, layout, synthetic, size);
    section_at(layout, id)->data = data;
    return id;
}

/* A place in a record that was dropped counts as the start of the next that was kept. */
static uint64_t frame_offset(const struct layout *layout, const struct section *section, uint64_t offset)
{
    uint32_t id = section_id(layout, section);
    FOR_EACH (record, &layout->files[section->file].frames)
        if (record->section == id && record->is_written && offset < (uint64_t)record->offset + record->size)
            return record->output_offset + (offset > record->offset ? offset - record->offset : 0);
    return section->size;
}

/* References tend to come in the order of the pieces, so the next ones are fetched early. */
static uint64_t merged_address(const struct layout *layout, const struct section *section, uint64_t offset)
{
    const struct merged_section *merged = &layout->merging->sections.items[section->detail];
    const struct piece *piece = piece_at(merged, offset);
    if (merged->words && offset < merged->input_size)
        __builtin_prefetch((const char *)&merged->words[offset / 64] + 512);
    __builtin_prefetch((const char *)piece + 512);
    return address_in_piece(layout->sections.items, piece, offset);
}

uint64_t section_offset_address(const struct layout *layout, const struct section *section, uint64_t offset)
{
    if (LIKELY(!section->is_edited))
        return section->address + offset;
    if (section->kind == SECTION_MERGED)
        return section_is_live(section) && layout->merging ? merged_address(layout, section, offset) : 0;
    if (section->kind == SECTION_FRAMES)
        return section->address + frame_offset(layout, section, offset);
    return section->address + layout->arch->edited_offset(layout, section, offset);
}

uint64_t target_address(const struct layout *layout, const struct target *target)
{
    if (layout->has_final_addresses)
        return referenced_address(layout, target, 0);
    return section_offset_address(layout, section_at(layout, target->section), target->value);
}

uint64_t call_destination(const struct layout *layout, uint32_t id, int64_t addend)
{
    const struct target *target = &layout->targets[id];
    if (LOAD(target->needs) & NEED_PLT)
        return plt_entry_address(layout, slots_of(layout, id)->plt) + (uint64_t)addend;
    if (target->traits & TARGET_PIECEWISE)
        return referenced_address(layout, target, addend);
    return target_address(layout, target) + (uint64_t)addend;
}

static uint32_t end_of_sorted_run(const struct section *section, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < section->relocation_count &&
           section->relocations[end - 1].offset <= section->relocations[end].offset)
        end++;
    return end;
}

void sort_relocations(struct worker *worker, struct section *section)
{
    const struct elf_relocation *given = section->relocations;
    uint32_t count = section->relocation_count, middle = end_of_sorted_run(section, 0);
    if (middle >= count)
        return;
    struct elf_relocation *sorted = NEW_ARRAY(worker, struct elf_relocation, count);
    /* GNU as writes two runs for RISC-V: the branches come after the rest. */
    if (end_of_sorted_run(section, middle) == count) {
        for (uint32_t index = 0, left = 0, right = middle; index < count; index++) {
            bool takes_left = right == count || (left < middle && given[left].offset <= given[right].offset);
            sorted[index] = given[takes_left ? left++ : right++];
        }
    } else {
        struct keyed *order = NEW_ARRAY(worker, struct keyed, count);
        for (uint32_t index = 0; index < count; index++)
            order[index] = (struct keyed){given[index].offset, index};
        sort_keyed(worker, order, count);
        for (uint32_t index = 0; index < count; index++)
            sorted[index] = given[order[index].value];
    }
    section->relocations = sorted;
}

const struct placed_file *local_target_file(const struct layout *layout, uint32_t id)
{
    uint32_t first = 0, end = layout->link->files.count;
    while (end - first > 1) {
        uint32_t middle = first + (end - first) / 2;
        *(layout->files[middle].first_local <= id ? &first : &end) = middle;
    }
    return &layout->files[first];
}

const struct elf_symbol *target_entry(const struct layout *layout, uint32_t id)
{
    if (id < layout->first_local_target)
        return symbol_entry(layout->link, symbol_at(layout->link, id));
    const struct placed_file *placed = local_target_file(layout, id);
    return &placed->file->elf.symbols[id - placed->first_local];
}

const char *target_name(struct worker *worker, const struct layout *layout, uint32_t id)
{
    if (id < layout->first_local_target)
        return symbol_name(worker, symbol_at(layout->link, id));
    const struct placed_file *placed = local_target_file(layout, id);
    return elf_symbol_or_section_name(&placed->file->elf, id - placed->first_local);
}

const struct output_section *find_output(const struct layout *layout, const char *name)
{
    FOR_EACH (output, &layout->outputs)
        if (output->name && strings_equal(output->name, name))
            return output;
    return NULL;
}
