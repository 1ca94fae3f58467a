/* Splitting a mergeable section into its strings or constants. */
#pragma once

#include "model/pieces.h"

/* Fills in a merged section, which has its id and size. Each piece's place holds its hash plus `salt`. */
void split_into_pieces(struct worker *worker, const struct layout *layout, struct merged_section *merged,
                       uint64_t salt);
