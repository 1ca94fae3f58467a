/* The ELF header, the program headers and the section headers. */
#include "emit/contents.h"

#include "layout/anchors.h"
#include "model/arch.h"

uint64_t file_header_size(const struct layout *layout)
{
    return sizeof(struct elf_header) + layout->segments.count * sizeof(struct elf_segment);
}

static uint32_t output_of(const struct layout *layout, uint32_t section)
{
    return section_at(layout, section)->output;
}

void write_file_header(const struct layout *layout, uint8_t *out)
{
    uint32_t names = output_of(layout, layout->roles[ROLE_SECTION_NAMES]);
    uint8_t abi = LOAD(layout->uses_gnu_symbols) ? ELFOSABI_GNU : ELFOSABI_NONE;
    *(struct elf_header *)out = (struct elf_header){
        .identity = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, abi},
        .type = makes_object(layout->link)              ? ET_REL
                : layout->link->is_position_independent ? ET_DYN
                                                        : ET_EXEC,
        .machine = layout->arch->machine,
        .version = EV_CURRENT,
        .entry = entry_address(layout),
        .segments_offset = layout->segments.count ? sizeof(struct elf_header) : 0,
        .sections_offset = layout->sections_offset,
        .flags = layout->elf_flags,
        .header_size = sizeof(struct elf_header),
        .segment_size = layout->segments.count ? sizeof(struct elf_segment) : 0,
        .segment_count = (uint16_t)min_u64(layout->segments.count, PN_XNUM),
        .section_size = sizeof(struct elf_section),
        .section_count = layout->outputs.count < SHN_LORESERVE ? (uint16_t)layout->outputs.count : 0,
        .names_index = names < SHN_LORESERVE ? (uint16_t)names : SHN_XINDEX,
    };
    FOR_EACH (segment, &layout->segments)
        ((struct elf_segment *)(out + sizeof(struct elf_header)))[segment - layout->segments.items] =
            *segment;
}

/* An output section's links are those of its first member. */
static void link_section_header(const struct layout *layout, const struct section *first,
                                struct elf_section *header)
{
    if (first->kind == SECTION_SYNTHETIC) {
        const struct synthetic *synthetic = &layout->synthetics.items[first->detail];
        header->link = output_of(layout, synthetic->linked_section);
        header->info =
            synthetic->flags & SHF_INFO_LINK ? output_of(layout, synthetic->info) : synthetic->info;
        header->flags |= synthetic->flags & SHF_INFO_LINK;
        if (header->type == SHT_RELA && header->link == 0)
            header->link = output_of(layout, layout->roles[ROLE_SYMBOLS]);
    } else if (header->flags & SHF_LINK_ORDER && first->flags & SHF_LINK_ORDER) {
        header->link =
            output_of(layout, layout->files[first->file].section_ids[section_header(layout, first)->link]);
    }
}

/* Section zero holds the counts that do not fit the ELF header. */
static struct elf_section null_header(const struct layout *layout)
{
    uint32_t names = output_of(layout, layout->roles[ROLE_SECTION_NAMES]);
    return (struct elf_section){.size = layout->outputs.count < SHN_LORESERVE ? 0 : layout->outputs.count,
                                .link = names < SHN_LORESERVE ? 0 : names,
                                .info = layout->segments.count < PN_XNUM ? 0 : layout->segments.count};
}

void write_section_headers(const struct layout *layout, uint32_t first, uint32_t end, uint8_t *out)
{
    struct elf_section *header = (struct elf_section *)out;
    for (uint32_t index = first; index < end; index++, header++) {
        const struct output_section *output = &layout->outputs.items[index];
        *header = index == 0 ? null_header(layout)
                             : (struct elf_section){output->name_offset,
                                                    output->type,
                                                    output->flags,
                                                    output->address,
                                                    output->offset,
                                                    output->size,
                                                    .alignment = output->alignment,
                                                    .entry_size = output->entry_size};
        if (index > 0 && output->members.count > 0)
            link_section_header(layout, section_at(layout, output->members.items[0]), header);
    }
}
