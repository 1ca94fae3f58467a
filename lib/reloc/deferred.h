/* References into merged sections, put off until there is a batch of them. Which relocations of a debug
 * section name strings cannot be predicted, and each takes two dependent loads; in a loop of their own those
 * overlap. */
#pragma once

#include "model/pieces.h"

enum {
    DEFERRED_LIMIT = 256
};

struct deferred {
    const struct elf_relocation *relocation;
    uint64_t offset;
    union {
        uint32_t section;
        const struct piece *piece;
    };
};

struct deferrals {
    struct merged_section merged; /* The one that was named last, or zeros. */
    struct deferred items[DEFERRED_LIMIT];
};

/* Puts a reference after the `count` that are there, without a branch. Returns one if its target is
 * piecewise, and otherwise zero, so that the next takes its place. */
ALWAYS_INLINE size_t defer_if_piecewise(struct deferrals *deferrals, size_t count,
                                        const struct elf_relocation *relocation, const struct target *target,
                                        uint64_t offset)
{
    struct deferred *deferred = &deferrals->items[count];
    deferred->relocation = relocation;
    deferred->offset = offset;
    deferred->section = target->section;
    __builtin_prefetch(
        (const void *)((uintptr_t)deferrals->merged.words +
                       (target->traits & TARGET_PIECEWISE ? offset : 0) / 64 * sizeof(struct piece_word)));
    return (target->traits & TARGET_PIECEWISE) != 0;
}

/* Replaces each reference's section by its piece, up to the first whose section was edited in another way.
 * Returns how many it did. */
ALWAYS_INLINE size_t find_deferred_pieces(const struct layout *layout, struct deferrals *deferrals,
                                          size_t count)
{
    size_t found = 0;
    for (; found < count; found++) {
        struct deferred *deferred = &deferrals->items[found];
        if (UNLIKELY(deferred->section != deferrals->merged.section)) {
            const struct section *section = section_at(layout, deferred->section);
            if (section->kind != SECTION_MERGED)
                break;
            deferrals->merged = layout->merging->sections.items[section->detail];
        }
        deferred->piece = piece_at(&deferrals->merged, deferred->offset);
        __builtin_prefetch(deferred->piece);
    }
    return found;
}
