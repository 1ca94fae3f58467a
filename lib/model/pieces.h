/* The pieces of edited sections: the strings and constants of a merged section, and the records of an
 * .eh_frame. */
#pragma once

#include "model/layout.h"

struct piece {
    uint32_t section;
    uint32_t start;         /* In that section's input. It ends where the next piece starts. */
    _Atomic uint64_t place; /* The id of the section that holds its bytes, above their offset in it. */
};

static inline uint32_t piece_size(const struct piece *piece)
{
    return piece[1].start - piece->start;
}

/* Covers 64 bytes of a string section. Together these find the piece at an offset in constant time. */
struct piece_word {
    uint64_t starts; /* A bit for each byte that starts a piece. */
    uint64_t rank;   /* How many start before the first of them. */
};

struct merged_section {
    struct piece *pieces;           /* With one more at the end, which is empty. */
    const struct piece_word *words; /* NULL for constants, which are all of entry_size. */
    uint32_t section, input_size, entry_size, piece_count;
};

struct merging {
    VECTOR(struct merged_section) sections;
};

/* An offset outside the section counts from the nearest piece. */
ALWAYS_INLINE const struct piece *piece_at(const struct merged_section *merged, uint64_t offset)
{
    uint32_t within = (uint32_t)offset;
    if (UNLIKELY(offset >= merged->input_size))
        within = (int64_t)offset < 0 ? 0 : merged->input_size - 1;
    if (UNLIKELY(!merged->words))
        return &merged->pieces[within / merged->entry_size];
    const struct piece_word *word = &merged->words[within / 64];
    return &merged
                ->pieces[word->rank + (uint64_t)__builtin_popcountll(word->starts << (63 - within % 64)) - 1];
}

ALWAYS_INLINE uint64_t address_in_piece(const struct section *sections, const struct piece *piece,
                                        uint64_t offset)
{
    uint64_t place = LOAD(piece->place);
    return sections[place >> 32].address + (uint32_t)place + (offset - piece->start);
}

/* A CIE or an FDE. Indices are into the file's records. */
struct frame_record {
    uint32_t section; /* The .eh_frame that it came from. */
    uint32_t offset, size;
    uint32_t first_relocation, relocation_count;
    uint32_t cie;  /* Its own index if it is one. */
    uint32_t code; /* For an FDE, the section that it describes, or zero if that is gone; */
    uint32_t next; /* and that section's next FDE, plus one. */
    uint32_t output_offset;
    bool is_written;
    atomic_bool is_used; /* For a CIE. */
    union {
        const struct frame_record *original; /* The first CIE that is the same, which alone is written. */
        uint64_t code_offset;                /* Where an FDE's function starts in its section. */
    };
};

/* The address that a relocation names: its target plus its addend. Needs final addresses.
 *
 * A named symbol picks its piece and then adds the addend, while a section symbol adds first. */
ALWAYS_INLINE uint64_t referenced_address(const struct layout *layout, const struct target *target,
                                          int64_t addend)
{
    uint64_t sum = target->value + (uint64_t)addend;
    if (LIKELY(!(target->traits & TARGET_PIECEWISE)))
        return sum;
    return section_offset_address(layout, section_at(layout, target->section), sum);
}
