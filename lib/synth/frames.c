/* .eh_frame is a list of records (LSB, "Exception Frames"). Each starts with its length and a number: zero
 * for a CIE, and for an FDE the distance back to its CIE. An FDE's first relocation names its code. */
#include "synth/frames.h"

#include "base/diagnostic.h"
#include "base/name_map.h"
#include "model/arch.h"
#include "reloc/prefetch.h"
#include "script/script.h"

enum {
    RECORD_HEADER_SIZE = 8,
    INDEX_HEADER_SIZE = 12,
    INDEX_ENTRY_SIZE = 8
};

struct framing {
    uint64_t fde_count;
    uint32_t first_section;
};

static noreturn void reject(struct worker *worker, const struct placed_file *placed, const char *problem)
{
    fail_in_input(worker, &placed->file->input, "section .eh_frame: %s", problem);
}

/* It is the file's own copy of the code that an FDE describes, even where another file's symbol won. */
static uint32_t described_code(const struct layout *layout, const struct placed_file *placed,
                               struct frame_record *fde)
{
    if (fde->relocation_count == 0)
        return 0;
    const struct elf_relocation *relocation =
        &section_at(layout, fde->section)->relocations[fde->first_relocation];
    const struct elf_file *elf = &placed->file->elf;
    if (relocation->offset != fde->offset + RECORD_HEADER_SIZE || relocation->symbol >= elf->symbol_count)
        return 0;
    fde->code_offset = elf->symbols[relocation->symbol].value + (uint64_t)relocation->addend;
    uint32_t index = elf_symbol_section(elf, relocation->symbol);
    uint32_t id = index < elf->section_count ? placed->section_ids[index] : 0;
    const struct section *code = section_at(layout, id);
    return code->kind == SECTION_PLAIN && code->flags & SHF_ALLOC ? id : 0;
}

/* A function of no bytes shares its address with the next, whose FDE an unwinder might then miss. The size
 * follows the address, in a field as wide; where code may still shrink, relocations give it. */
static bool describes_nothing(const struct layout *layout, const struct frame_record *fde)
{
    const struct section *section = section_at(layout, fde->section);
    const struct elf_relocation *address = &section->relocations[fde->first_relocation];
    unsigned width = layout->arch->relocation_size(address->type);
    if ((width != 4 && width != 8) || RECORD_HEADER_SIZE + 2 * width > fde->size ||
        (fde->relocation_count > 1 && address[1].offset == address->offset + width))
        return false;
    const uint8_t *size = section->data + address->offset + width;
    return (width == 4 ? read32(size) : read64(size)) == 0;
}

/* Returns whether the FDE describes anything. `cies` has the offset and index of each CIE so far. */
static bool attach_fde(struct worker *worker, const struct layout *layout, const struct placed_file *placed,
                       struct frame_record *fde, const keyed_vector *cies, uint64_t cie_offset)
{
    size_t found = cies->count == 1 ? 0 : find_keyed(cies->items, cies->count, cie_offset);
    if (found == cies->count || cies->items[found].key != cie_offset)
        reject(worker, placed, "an FDE points to no CIE");
    fde->cie = (uint32_t)cies->items[found].value;
    fde->code = described_code(layout, placed, fde);
    if (fde->code == 0 || describes_nothing(layout, fde))
        return false;
    struct section *code = section_at(layout, fde->code);
    fde->next = code->detail;
    code->detail = placed->frames.count + 1;
    return true;
}

static void split_section(struct worker *worker, const struct layout *layout, struct placed_file *placed,
                          uint32_t id)
{
    struct section *section = section_at(layout, id);
    if (section->size > UINT32_MAX)
        reject(worker, placed, "it is larger than 4 GiB");
    prefetch_range(section->data, section->size, 8192);
    prefetch_range(section->relocations, section->relocation_count * sizeof *section->relocations, 8192);
    sort_relocations(worker, section);
    keyed_vector cies = {0};
    uint32_t relocation = 0;
    for (uint64_t offset = 0, size; offset + 4 <= section->size; offset += size) {
        size = (uint64_t)read32(section->data + offset) + 4;
        if (size == 4) {
            placed->has_frame_terminator = true;
            continue;
        }
        if (size < RECORD_HEADER_SIZE || size > section->size - offset || size % 4 != 0)
            reject(worker, placed, "a record has an impossible length");
        RESERVE(worker, &placed->frames, 1);
        struct frame_record *record = &placed->frames.items[placed->frames.count];
        *record = (struct frame_record){id, (uint32_t)offset, (uint32_t)size, .cie = placed->frames.count};
        while (relocation < section->relocation_count && section->relocations[relocation].offset < offset)
            relocation++;
        record->first_relocation = relocation;
        while (relocation < section->relocation_count &&
               section->relocations[relocation].offset < offset + size)
            relocation++;
        record->relocation_count = relocation - record->first_relocation;
        uint32_t distance = read32(section->data + offset + 4);
        if (distance == 0)
            PUSH(worker, &cies, (struct keyed){offset, placed->frames.count});
        placed->frames.count +=
            distance == 0 || attach_fde(worker, layout, placed, record, &cies, offset + 4 - distance);
    }
}

void split_frames(struct worker *worker, const struct layout *layout, struct placed_file *placed)
{
    /* How many FDEs describe code that is still there is known only afterwards. */
    placed->frames.items = borrow_room(worker, placed->section_count, sizeof *placed->frames.items);
    placed->frames.capacity = (uint32_t)min_u64(worker->room_size / sizeof *placed->frames.items, UINT32_MAX);
    FOR_EACH (id, &placed->special_sections) {
        struct section *section = section_at(layout, *id);
        if (section->kind != SECTION_FRAMES)
            continue;
        section->detail = placed->frames.count;
        if (!layout->settings->omit_unwind)
            split_section(worker, layout, placed, *id);
        /* Padding between two files' records would read as the terminator. */
        section->alignment_shift = 2;
        section->flags &= (uint16_t)~SECTION_TYPED;
        section->size = 0;
    }
    if (placed->frames.items == worker->room) {
        placed->frames.items =
            keep_array(worker, worker->room, placed->frames.count, sizeof *placed->frames.items);
        placed->frames.capacity = placed->frames.count;
    }
}

/* Two CIEs are the same if their bytes and the targets of their relocations are. */
static struct buffer identify_cie(struct worker *worker, const struct layout *layout,
                                  const struct placed_file *placed, const struct frame_record *cie)
{
    const struct section *section = section_at(layout, cie->section);
    struct buffer identity = {0};
    buffer_append(worker, &identity, &section->rule, sizeof section->rule);
    buffer_append(worker, &identity, section->data + cie->offset, cie->size);
    for (uint32_t index = 0; index < cie->relocation_count; index++) {
        struct elf_relocation relocation = section->relocations[cie->first_relocation + index];
        relocation.offset -= cie->offset;
        relocation.symbol = target_id(placed, relocation.symbol);
        buffer_append(worker, &identity, &relocation, sizeof relocation);
    }
    return identity;
}

struct frame_choice {
    struct layout *layout;
    VECTOR(struct cie_use {
        struct frame_record *record;
        struct buffer identity;
    }) * cies; /* For each file. */
    _Atomic uint64_t fde_count;
};

static void find_used_cies(struct worker *worker, void *context, uint32_t file)
{
    struct frame_choice *choice = context;
    const struct placed_file *placed = &choice->layout->files[file];
    FOR_EACH (record, &placed->frames)
        if (record->code == 0 && LOAD(record->is_used))
            PUSH(worker, &choice->cies[file],
                 (struct cie_use){record, identify_cie(worker, choice->layout, placed, record)});
}

static void place_records(struct worker *worker, void *context, uint32_t file)
{
    (void)worker;
    struct frame_choice *choice = context;
    const struct layout *layout = choice->layout;
    uint64_t fde_count = 0;
    FOR_EACH (record, &layout->files[file].frames) {
        if (record->code != 0) {
            record->is_written = section_is_live(section_at(layout, record->code));
            fde_count += record->is_written;
        }
        if (!record->is_written)
            continue;
        struct section *section = section_at(layout, record->section);
        record->output_offset = (uint32_t)section->size;
        section->size += record->size;
    }
    atomic_fetch_add(&choice->fde_count, fde_count);
}

static void choose_records(struct worker *worker, struct layout *layout)
{
    uint32_t file_count = layout->link->files.count;
    struct frame_choice choice = {layout};
    choice.cies = allocate_array(worker, file_count, sizeof *choice.cies);
    parallel_for(worker, file_count, layout->link->section_total * 5, find_used_cies, &choice);
    struct name_map identities = {0};
    VECTOR(struct frame_record *) originals = {0};
    for (uint32_t file = 0; file < file_count; file++) {
        FOR_EACH (use, &choice.cies[file]) {
            uint32_t number =
                name_map_intern(worker, &identities, use->identity.data, use->identity.size, originals.count);
            use->record->is_written = number == originals.count;
            if (use->record->is_written)
                PUSH(worker, &originals, use->record);
            use->record->original = originals.items[number];
        }
    }
    parallel_for(worker, file_count, layout->link->section_total * 8, place_records, &choice);
    layout->framing->fde_count = LOAD(choice.fde_count);
}

static uint64_t record_address(const struct layout *layout, const struct frame_record *record)
{
    return section_at(layout, record->section)->address + record->output_offset;
}

void write_frames(struct worker *worker, const struct layout *layout, const struct section *section,
                  uint8_t *out)
{
    const struct placed_file *placed = &layout->files[section->file];
    uint32_t id = section_id(layout, section);
    for (uint32_t index = section->detail;
         index < placed->frames.count && placed->frames.items[index].section == id; index++) {
        const struct frame_record *record = &placed->frames.items[index];
        if (!record->is_written)
            continue;
        memcpy(out + record->output_offset, section->data + record->offset, record->size);
        if (record->code != 0)
            write32(out + record->output_offset + 4,
                    section->address + record->output_offset + 4 -
                        record_address(layout, placed->frames.items[record->cie].original));
        if (record->relocation_count > 0)
            layout->arch->apply(worker, layout, section, out, record->first_relocation,
                                record->relocation_count, (int64_t)record->output_offset - record->offset);
    }
}

/* The index is a pointer to .eh_frame and a table of pairs, code and FDE, sorted by code. All are 32-bit
 * distances. If one does not fit, the table is marked absent and the unwinder searches .eh_frame itself. */
static void write_index(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                        uint32_t part, uint8_t *out)
{
    (void)synthetic, (void)part;
    enum {
        PC_RELATIVE_SIGNED_32 = 0x1b,
        UNSIGNED_32 = 0x03,
        INDEX_RELATIVE_SIGNED_32 = 0x3b,
        ABSENT = 0xff
    };
    const uint64_t half = (uint64_t)1 << 31;
    uint64_t base = role_address(layout, ROLE_FRAME_INDEX), count = 0, reach = 0;
    struct keyed *table = NEW_UNCLEARED_ARRAY(worker, struct keyed, layout->framing->fde_count);
    for (const struct placed_file *placed = layout->files; placed < layout->files + layout->link->files.count;
         placed++) {
        FOR_EACH (record, &placed->frames) {
            if (!record->is_written || record->code == 0)
                continue;
            table[count] = (struct keyed){
                section_offset_address(layout, section_at(layout, record->code), record->code_offset) - base +
                    half,
                record_address(layout, record) - base + half};
            reach |= table[count].key | table[count].value;
            count++;
        }
    }
    sort_keyed(worker, table, count);
    bool fits = reach <= UINT32_MAX;
    memcpy(out,
           (uint8_t[]){1, PC_RELATIVE_SIGNED_32, fits ? UNSIGNED_32 : ABSENT,
                       fits ? INDEX_RELATIVE_SIGNED_32 : ABSENT},
           4);
    write32(out + 4, section_at(layout, layout->framing->first_section)->address - (base + 4));
    write32(out + 8, count);
    for (uint64_t index = 0; index < count; index++) {
        write32(out + INDEX_HEADER_SIZE + index * INDEX_ENTRY_SIZE, table[index].key - half);
        write32(out + INDEX_HEADER_SIZE + index * INDEX_ENTRY_SIZE + 4, table[index].value - half);
    }
    give_back(worker, table, count * sizeof *table);
}

void add_frame_tables(struct worker *worker, struct layout *layout)
{
    static const uint8_t TERMINATOR[4] = {0};
    struct framing *framing = layout->framing = NEW(worker, struct framing);
    choose_records(worker, layout);
    bool had_terminator = false;
    for (uint32_t file = layout->link->files.count; file-- > 0;) {
        had_terminator |= layout->files[file].has_frame_terminator;
        if (layout->files[file].frames.count > 0)
            framing->first_section = layout->files[file].frames.items[0].section;
    }
    bool has_index = framing->fde_count > 0 &&
                     choose(layout->settings->eh_frame_header, !layout->link->script->replaces_default);
    if (had_terminator || has_index || (framing->fde_count > 0 && makes_module(layout->link)))
        add_constant(worker, layout, (struct synthetic){".eh_frame", SHT_PROGBITS, SHF_ALLOC, 4}, TERMINATOR,
                     sizeof TERMINATOR);
    if (has_index)
        layout->roles[ROLE_FRAME_INDEX] = add_synthetic(
            worker, layout,
            (struct synthetic){".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC, 4, .write = write_index},
            INDEX_HEADER_SIZE + framing->fde_count * INDEX_ENTRY_SIZE);
}
