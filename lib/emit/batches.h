/* Cuts the output file into batches that fit the cache. The cuts depend only on the layout. */
#pragma once

#include "emit/contents.h"

/* A range of the file. What none of its spans covers is zero. */
struct batch {
    uint64_t start, end;
    uint32_t first_span, end_span;
};

struct batch_plan {
    const struct layout *layout;
    bool slices_sections;
    uint64_t batch_size; /* A power of two. */
    VECTOR(struct span) spans;
    VECTOR(struct batch) batches;
};

/* Slicing a large section assumes that its relocations are in order; see slice_is_in_order. */
struct batch_plan plan_batches(struct worker *worker, const struct layout *layout, bool slices_sections);
