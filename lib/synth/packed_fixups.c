/* .relr.dyn lists the places of relative relocations by rising address. So its size depends on the addresses,
 * and it is made again in each round. */
#include "synth/fixups.h"

#include "model/slots.h"
#include "synth/fixup_runs.h"
#include "synth/slots.h"

enum {
    BITMAP_WORDS = 63,
    SOURCES_PER_TURN = 256
};

#define GOT_SOURCE UINT32_MAX

struct packing {
    const struct layout *layout;
    keyed_vector sources; /* An address, and the index of a run or GOT_SOURCE. */
    uint64_t *starts;     /* Of each turn's places. */
    struct keyed *places;
};

/* Counts the GOT's places, and lists them if there is somewhere to. */
static uint32_t list_got_places(const struct layout *layout, struct keyed *out)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < layout->slots->got.count; index++) {
        if (got_contents(layout, layout->slots->got.items[index]).fixup != FIXUP_PACKED)
            continue;
        if (out)
            out[count] = (struct keyed){got_word_address(layout, index)};
        count++;
    }
    return count;
}

static struct keyed *list_run_places(const struct layout *layout, const struct fixup_run *run,
                                     struct keyed *out)
{
    const struct section *section = section_at(layout, run->section);
    for (const uint32_t *site = run->sites; site < run->sites + run->count; site++)
        if (*site % 4 == FIXUP_PACKED)
            *out++ = (struct keyed){pointer_address(layout, section, section->relocations[*site / 4].offset)};
    return out;
}

static void list_places(struct worker *worker, void *context, uint32_t turn)
{
    (void)worker;
    const struct packing *packing = context;
    const struct layout *layout = packing->layout;
    const struct fixup_run *runs = layout->scan->runs.items;
    const struct keyed *source = packing->sources.items + (size_t)turn * SOURCES_PER_TURN,
                       *end = source +
                              min_u64(SOURCES_PER_TURN, packing->sources.count - turn * SOURCES_PER_TURN);
    for (struct keyed *out = packing->places + packing->starts[turn]; source < end; source++) {
        if (end - source > 2 * RUN_LOOKAHEAD && source[(size_t)2 * RUN_LOOKAHEAD].value != GOT_SOURCE)
            prefetch_run(layout, &runs[source[(size_t)2 * RUN_LOOKAHEAD].value]);
        if (end - source > RUN_LOOKAHEAD && source[RUN_LOOKAHEAD].value != GOT_SOURCE)
            prefetch_sites(layout, &runs[source[RUN_LOOKAHEAD].value], false);
        out = source->value == GOT_SOURCE ? out + list_got_places(layout, out)
                                          : list_run_places(layout, &runs[source->value], out);
    }
}

/* Once their sections are in order, the places nearly always are. Returns their number. */
static uint64_t find_places(struct worker *worker, struct packing *packing)
{
    const struct layout *layout = packing->layout;
    const struct scan *scan = layout->scan;
    RESERVE(worker, &packing->sources, (size_t)scan->runs.count + 1);
    PUSH(worker, &packing->sources, (struct keyed){role_address(layout, ROLE_GOT), GOT_SOURCE});
    for (uint32_t index = 0; index < scan->runs.count; index++)
        if (run_count(layout, &scan->runs.items[index], FIXUP_PACKED) > 0)
            PUSH(worker, &packing->sources,
                 (struct keyed){section_at(layout, scan->runs.items[index].section)->address, index});
    sort_keyed(worker, packing->sources.items, packing->sources.count);

    uint32_t turn_count = (packing->sources.count - 1) / SOURCES_PER_TURN + 1;
    packing->starts = NEW_ARRAY(worker, uint64_t, turn_count);
    uint64_t count = 0;
    for (uint32_t at = 0; at < packing->sources.count; at++) {
        uint64_t source = packing->sources.items[at].value;
        if (at % SOURCES_PER_TURN == 0)
            packing->starts[at / SOURCES_PER_TURN] = count;
        count += source == GOT_SOURCE ? list_got_places(layout, NULL)
                                      : scan->runs.items[source].counts[FIXUP_PACKED];
    }
    packing->places = NEW_UNCLEARED_ARRAY(worker, struct keyed, count);
    parallel_for(worker, turn_count, count * 10, list_places, packing);
    DISCARD(worker, &packing->sources);
    sort_keyed(worker, packing->places, count);
    return count;
}

/* An even word is an address to relocate. An odd one is a bitmap for the 63 words that follow. The table
 * never shrinks, or addresses might not settle; it is padded with empty bitmaps. */
bool pack_fixups(struct worker *worker, struct layout *layout)
{
    if (!layout->roles[ROLE_PACKED_RELOCATIONS])
        return false;
    struct packing packing = {layout};
    uint64_t count = find_places(worker, &packing);
    const struct keyed *places = packing.places;
    VECTOR(uint64_t) words = {0};
    for (uint64_t at = 0; at < count;) {
        uint64_t next = places[at++].key;
        PUSH(worker, &words, next);
        for (next += WORD_SIZE;; next += (uint64_t)BITMAP_WORDS * WORD_SIZE) {
            uint64_t bitmap = 0;
            for (; at < count && places[at].key - next < (uint64_t)BITMAP_WORDS * WORD_SIZE; at++)
                bitmap |= (uint64_t)2 << (places[at].key - next) / WORD_SIZE;
            if (bitmap == 0)
                break;
            PUSH(worker, &words, bitmap | 1);
        }
    }
    give_back(worker, packing.places, count * sizeof *places);
    struct section *section = section_at(layout, layout->roles[ROLE_PACKED_RELOCATIONS]);
    bool has_grown = (uint64_t)words.count * WORD_SIZE > section->size;
    while ((uint64_t)words.count * WORD_SIZE < section->size)
        PUSH(worker, &words, 1);
    section->data = (const uint8_t *)words.items;
    section->size = (uint64_t)words.count * WORD_SIZE;
    return has_grown;
}
