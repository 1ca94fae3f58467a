/* What both ways of merging agree on: which pieces may share a copy, and where a first copy goes. */
#pragma once

#include "base/diagnostic.h"
#include "model/pieces.h"

/* Pieces merge only within an output section, and only where that keeps them aligned. */
static inline uint64_t class_of(const struct section *section)
{
    return (uint64_t)section->output << 8 | section->alignment_shift;
}

/* Returns the place of a piece: `earlier`, or if that is zero, after the `size` bytes that its section has so
 * far. Which it is cannot be predicted, so there is no branch. */
ALWAYS_INLINE uint64_t place_piece(const struct merged_section *merged, uint32_t piece_size, uint64_t earlier,
                                   uint64_t alignment, uint64_t *size)
{
    uint64_t start = align_up(*size, alignment), is_first = -(uint64_t)(earlier == 0);
    *size += (start - *size + piece_size) & is_first;
    return earlier | (((uint64_t)merged->section << 32 | start) & is_first);
}

static inline void shrink_section(struct worker *worker, const struct layout *layout, struct section *section,
                                  uint64_t size)
{
    if (size > UINT32_MAX)
        fail(worker, LNK_ERROR_LIMIT, "%s: its aligned pieces take more than 4 GiB",
             describe_section(worker, layout, section));
    section->size = size;
    if (size == 0)
        section->alignment_shift = 0;
}
