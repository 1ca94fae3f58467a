/* A stable sort by numeric key. */
#pragma once

#include "base/memory.h"

struct keyed {
    uint64_t key;
    uint64_t value;
};

typedef VECTOR(struct keyed) keyed_vector;

/* Equal keys keep their order. Takes time in proportion to the count, and to the number of bits in which the
 * keys differ. */
void sort_keyed(struct worker *worker, struct keyed *items, size_t count);

/* In sorted items, the index of the first whose key is not below `key`; `count` if there is none. */
size_t find_keyed(const struct keyed *items, size_t count, uint64_t key);
