/* A radix sort, from the lowest digit up, that skips digits on which all keys agree. */
#include "base/sort.h"

enum {
    DIGIT_BITS = 9,
    DIGIT_COUNT = 1 << DIGIT_BITS,
    FEW_ITEMS = 48
};

static void sort_by_insertion(struct keyed *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        struct keyed item = items[next];
        size_t place = next;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t starts[DIGIT_COUNT + 1] = {0};
    for (size_t index = 0; index < count; index++)
        starts[(from[index].key >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t index = 0; index < count; index++)
        to[starts[(from[index].key >> shift) % DIGIT_COUNT]++] = from[index];
}

void sort_keyed(struct worker *worker, struct keyed *items, size_t count)
{
    uint64_t varying = 0;
    bool is_sorted = true;
    for (size_t index = 1; index < count; index++) {
        varying |= items[index].key ^ items[0].key;
        is_sorted &= items[index - 1].key <= items[index].key;
    }
    if (is_sorted)
        return;
    if (count <= FEW_ITEMS) {
        sort_by_insertion(items, count);
        return;
    }
    struct keyed *from = items, *spare = NEW_UNCLEARED_ARRAY(worker, struct keyed, count), *to = spare;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGIT_COUNT - 1) << shift);
        sort_by_digit(from, to, count, shift);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    give_back(worker, spare, count * sizeof *spare);
}

size_t find_keyed(const struct keyed *items, size_t count, uint64_t key)
{
    size_t first = 0;
    while (count > 0) {
        size_t half = count / 2;
        bool is_below = items[first + half].key < key;
        first += is_below ? half + 1 : 0;
        count = is_below ? count - half - 1 : half;
    }
    return first;
}
