/* A session's lexicon gives each distinct string or constant that its links have merged a number. Notebooks
 * keep the numbers of a section's pieces, so a later link merges them without reading their bytes. */
#pragma once

#include "model/pieces.h"

struct numbered_piece {
    uint32_t start, number;
};

struct numbers {
    const struct numbered_piece **of_section; /* For each merged section; with one more piece at the end. */
    uint32_t end;                             /* Above the highest. */
};

/* Fills in the layout's merged sections, but leaves their pieces blank. Where too few of them would be noted
 * for it to pay, it does nothing, and the result is all zeros. */
struct numbers number_pieces(struct worker *worker, const struct layout *layout);
