/* Sorts by eight bytes at a time: first all the names, then each run of those that are alike so far. */
#include "base/name_sort.h"

#include "base/endian.h"
#include "base/sort.h"

struct run {
    size_t start, count;
    size_t depth; /* The names agree before this offset, and none ends there. */
};

/* Zeros follow the end of the name. */
static uint64_t key_of(const char *rest)
{
    size_t size = strnlen(rest, sizeof(uint64_t));
    return __builtin_bswap64(size == sizeof(uint64_t) ? read64(rest) : read_number(rest, size));
}

void sort_by_name(struct worker *worker, struct named *items, size_t count)
{
    struct named *unsorted = NEW_ARRAY(worker, struct named, count);
    struct keyed *order = NEW_ARRAY(worker, struct keyed, count);
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = items[i];
        order[i].value = i;
    }
    VECTOR(struct run) pending = {0};
    PUSH(worker, &pending, {0, count, 0});
    while (pending.count) {
        struct run run = pending.items[--pending.count];
        struct keyed *keys = order + run.start;
        for (size_t i = 0; i < run.count; i++)
            keys[i].key = key_of(unsorted[keys[i].value].name + run.depth);
        sort_keyed(worker, keys, run.count);
        for (size_t first = 0, next = 0; first < run.count; first = next) {
            while (next < run.count && keys[next].key == keys[first].key)
                next++;
            if (next - first > 1 && (keys[first].key & 0xff))
                PUSH(worker, &pending, {run.start + first, next - first, run.depth + sizeof(uint64_t)});
        }
    }
    for (size_t i = 0; i < count; i++)
        items[i] = unsorted[order[i].value];
}
