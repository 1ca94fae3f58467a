/* Tombstones: debug information outlives the code that it describes. */
#pragma once

#include "model/layout.h"

/* What debug information holds in place of the address of code that is gone, and the targets that get it. */
struct tombstone {
    uint16_t traits;
    uint64_t value;
};

static inline struct tombstone choose_tombstone(const struct section *section)
{
    return (struct tombstone){TARGET_DEAD | (section->flags & SECTION_SHUNS_FOLDED ? TARGET_FOLDED : 0),
                              (section->flags & SECTION_LISTS_RANGES) != 0};
}
