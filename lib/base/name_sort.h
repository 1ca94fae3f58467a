/* A stable sort by name, quicker than qsort when names share long prefixes, as mangled ones do. */
#pragma once

#include "base/memory.h"

struct named {
    const char *name;
    void *item;
};

/* The order is that of strcmp. */
void sort_by_name(struct worker *worker, struct named *items, size_t count);
