/* Merging: splits sections into pieces, finds the first copy of each, and keeps only that.
 *
 * All workers insert into one hash table, where the earlier piece takes the slot. So the first copy in link
 * order wins whatever the timing, and the output keeps the order of the input. */
#include "synth/merge.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "reloc/prefetch.h"
#include "synth/merge_rules.h"
#include "synth/numbered_merge.h"
#include "synth/split.h"

/* Before a piece has its place, that field holds its hash; then zero if it is the first copy, or else
 * FOLLOWS and the address of an earlier one. A slot holds an address too, under the top bits of the hash. */
#define FOLLOWS ((uint64_t)1 << 63)

enum {
    ADDRESS_BITS = 48,
    LOOKAHEAD = 8,
    PIECES_PER_RUN = 2048,
    WINDOW = 8 * LOOKAHEAD
};

/* Some pieces of one section. One section may hold most of a link's, and most hold a few. So workers take
 * turns of about equal size, each of one or more runs. */
struct piece_run {
    struct piece *first, *end;
};

struct merger {
    const struct layout *layout;
    struct merged_section *sections;
    uint32_t section_count;
    VECTOR(struct piece_run) runs;
    id_vector turns; /* The first run of each, with one more at the end. */
    _Atomic uint64_t *slots;
    uint64_t slot_count;
};

static struct piece *piece_in(uint64_t word)
{
    return (struct piece *)(uintptr_t)(word %
                                       ((uint64_t)1 << ADDRESS_BITS)); /* NOLINT(performance-no-int-to-ptr) */
}

static void split_section(struct worker *worker, void *context, uint32_t index)
{
    const struct merger *merger = context;
    struct merged_section *merged = &merger->sections[index];
    if (merger->section_count - index > LOOKAHEAD) {
        __builtin_prefetch(section_at(merger->layout, merged[LOOKAHEAD].section));
        prefetch_range(section_at(merger->layout, merged[LOOKAHEAD / 2].section)->data,
                       merged[LOOKAHEAD / 2].input_size, 512);
    }
    split_into_pieces(worker, merger->layout, merged,
                      class_of(section_at(merger->layout, merged->section)) * XXH_PRIME64_1);
    if ((uintptr_t)(merged->pieces + merged->piece_count) >> ADDRESS_BITS)
        fail(worker, LNK_ERROR_UNSUPPORTED, "the allocator gives addresses of more than %d bits",
             ADDRESS_BITS);
}

static const uint8_t *piece_bytes(const struct layout *layout, const struct piece *piece)
{
    return section_at(layout, piece->section)->data + piece->start;
}

static bool pieces_equal(const struct layout *layout, const struct piece *left, const struct piece *right)
{
    return piece_size(left) == piece_size(right) &&
           class_of(section_at(layout, left->section)) == class_of(section_at(layout, right->section)) &&
           memcmp(piece_bytes(layout, left), piece_bytes(layout, right), piece_size(left)) == 0;
}

static bool comes_before(const struct piece *left, const struct piece *right)
{
    return left->section != right->section ? left->section < right->section : left->start < right->start;
}

static _Atomic uint64_t *home_slot(const struct merger *merger, uint64_t hash)
{
    return &merger->slots[(uint32_t)hash * merger->slot_count >> 32];
}

/* Whoever takes a slot from a later piece tells that piece; a piece that loses at once tells itself. */
static void insert_piece(const struct merger *merger, struct piece *piece)
{
    uint64_t hash = LOAD(piece->place), ours = hash >> ADDRESS_BITS << ADDRESS_BITS | (uintptr_t)piece;
    STORE(piece->place, 0);
    for (_Atomic uint64_t *place = home_slot(merger, hash);; place++) {
        place = place == merger->slots + merger->slot_count ? merger->slots : place;
        uint64_t slot = atomic_load_explicit(place, memory_order_acquire);
        if (slot == 0 && atomic_compare_exchange_strong(place, &slot, ours))
            return;
        if ((slot ^ ours) >> ADDRESS_BITS || !pieces_equal(merger->layout, piece, piece_in(slot)))
            continue;
        while (comes_before(piece, piece_in(slot))) {
            if (atomic_compare_exchange_weak(place, &slot, ours)) {
                STORE(piece_in(slot)->place, FOLLOWS | (uintptr_t)piece);
                return;
            }
        }
        STORE(piece->place, FOLLOWS | (uintptr_t)piece_in(slot));
        return;
    }
}

/* The piece that an insertion will probably be compared with, or NULL. An empty slot is fetched for writing.
 */
static const struct piece *likely_rival(const struct merger *merger, const struct piece *piece)
{
    uint64_t hash = LOAD(piece->place);
    const _Atomic uint64_t *place = home_slot(merger, hash);
    uint64_t slot = atomic_load_explicit(place, memory_order_acquire);
    if (slot != 0 && (slot ^ hash) >> ADDRESS_BITS)
        slot = atomic_load_explicit(place + 1, memory_order_acquire);
    __builtin_prefetch(slot ? (const void *)piece : (const void *)place, 1);
    return (slot ^ hash) >> ADDRESS_BITS ? NULL : piece_in(slot);
}

ALWAYS_INLINE void prefetch_bytes(const struct layout *layout, const struct piece *piece)
{
    __builtin_prefetch(piece_bytes(layout, piece));
    __builtin_prefetch(piece_bytes(layout, piece) + 64);
}

/* The pieces of one turn, as they pass through the steps of a loop. */
struct conveyor {
    const struct piece_run *run, *end;
    struct piece *next;
    uint32_t count;               /* Of those that have come on. */
    struct piece *window[WINDOW]; /* The latest of them, by their number modulo its size. */
};

static void start_conveyor(struct conveyor *conveyor, const struct merger *merger, uint32_t turn)
{
    conveyor->run = merger->runs.items + merger->turns.items[turn];
    conveyor->end = merger->runs.items + merger->turns.items[turn + 1];
    conveyor->next = conveyor->run->first;
    conveyor->count = 0;
}

/* Takes on one more piece, if there is any, and starts to fetch it. */
ALWAYS_INLINE void feed_conveyor(struct conveyor *conveyor)
{
    if (conveyor->run == conveyor->end)
        return;
    __builtin_prefetch(conveyor->next, 1);
    conveyor->window[conveyor->count++ % WINDOW] = conveyor->next++;
    if (conveyor->next < conveyor->run->end)
        return;
    if (++conveyor->run < conveyor->end)
        conveyor->next = conveyor->run->first;
}

/* NULL for a number before the first or after the last. */
ALWAYS_INLINE struct piece *conveyed(const struct conveyor *conveyor, uint32_t number)
{
    return number < conveyor->count ? conveyor->window[number % WINDOW] : NULL;
}

/* A lookup is four dependent loads: its hash, the slot, the piece there, that piece's bytes. Each is started
 * some pieces ahead. */
static void insert_pieces(struct worker *worker, void *context, uint32_t turn)
{
    (void)worker;
    const struct merger *merger = context;
    struct conveyor conveyor;
    start_conveyor(&conveyor, merger, turn);
    for (uint32_t step = 0; step < conveyor.count + 6 * LOOKAHEAD; step++) {
        feed_conveyor(&conveyor);
        struct piece *piece;
        const struct piece *rival;
        if ((piece = conveyed(&conveyor, step - 3 * LOOKAHEAD)) != NULL) {
            __builtin_prefetch(home_slot(merger, LOAD(piece->place)));
            __builtin_prefetch(section_at(merger->layout, piece->section));
        }
        if ((piece = conveyed(&conveyor, step - 4 * LOOKAHEAD)) != NULL &&
            (rival = likely_rival(merger, piece)) != NULL)
            __builtin_prefetch(rival);
        if ((piece = conveyed(&conveyor, step - 5 * LOOKAHEAD)) != NULL &&
            (rival = likely_rival(merger, piece)) != NULL) {
            prefetch_bytes(merger->layout, rival);
            prefetch_bytes(merger->layout, piece);
        }
        if ((piece = conveyed(&conveyor, step - 6 * LOOKAHEAD)) != NULL)
            insert_piece(merger, piece);
    }
}

static void place_originals(struct worker *worker, void *context, uint32_t index)
{
    const struct merger *merger = context;
    const struct merged_section *merged = &merger->sections[index];
    if (merger->section_count - index > LOOKAHEAD) {
        __builtin_prefetch(section_at(merger->layout, merged[LOOKAHEAD].section), 1);
        prefetch_range(merged[LOOKAHEAD].pieces, merged[LOOKAHEAD].piece_count * sizeof *merged->pieces, 512);
    }
    struct section *section = section_at(merger->layout, merged->section);
    uint64_t size = 0, alignment = (uint64_t)1 << section->alignment_shift;
    for (struct piece *piece = merged->pieces, *end = piece + merged->piece_count; piece < end; piece++)
        STORE(piece->place, place_piece(merged, piece_size(piece), LOAD(piece->place), alignment, &size));
    shrink_section(worker, merger->layout, section, size);
}

static void follow_originals(struct worker *worker, void *context, uint32_t turn)
{
    (void)worker;
    struct conveyor conveyor;
    start_conveyor(&conveyor, context, turn);
    for (uint32_t step = 0; step < conveyor.count + 7 * LOOKAHEAD; step++) {
        feed_conveyor(&conveyor);
        struct piece *later = conveyed(&conveyor, step - 3 * LOOKAHEAD),
                     *piece = conveyed(&conveyor, step - 7 * LOOKAHEAD);
        uint64_t place = later ? LOAD(later->place) : 0;
        __builtin_prefetch(place & FOLLOWS ? piece_in(place) : later);
        place = piece ? LOAD(piece->place) : 0;
        if (!(place & FOLLOWS))
            continue;
        while (place & FOLLOWS)
            place = LOAD(piece_in(place)->place);
        STORE(piece->place, place);
    }
}

/* Returns the number of pieces. */
static uint64_t plan_turns(struct worker *worker, struct merger *merger)
{
    uint64_t total = 0, turn_end = 0;
    RESERVE(worker, &merger->runs, merger->section_count);
    FOR_EACH (merged, &merger->layout->merging->sections) {
        for (uint64_t first = 0; first < merged->piece_count; first += PIECES_PER_RUN) {
            if (total >= turn_end) {
                PUSH(worker, &merger->turns, merger->runs.count);
                turn_end = total + PIECES_PER_RUN;
            }
            uint64_t end = min_u64(first + PIECES_PER_RUN, merged->piece_count);
            PUSH(worker, &merger->runs, (struct piece_run){merged->pieces + first, merged->pieces + end});
            total += end - first;
        }
    }
    PUSH(worker, &merger->turns, merger->runs.count);
    return total;
}

/* Returns the size of the sections in all. */
static uint64_t gather_sections(struct worker *worker, struct layout *layout)
{
    uint64_t total = 0;
    layout->merging = NEW(worker, struct merging);
    for (uint32_t file = 0; file < layout->link->files.count; file++) {
        if (layout->link->files.count - file > 2 * LOOKAHEAD) {
            __builtin_prefetch(layout->files[file + 2 * LOOKAHEAD].special_sections.items);
            FOR_EACH (id, &layout->files[file + LOOKAHEAD].special_sections)
                __builtin_prefetch(section_at(layout, *id));
        }
        FOR_EACH (id, &layout->files[file].special_sections) {
            struct section *section = section_at(layout, *id);
            if (section->kind != SECTION_MERGED || !section_is_live(section))
                continue;
            section->detail = layout->merging->sections.count;
            PUSH(worker, &layout->merging->sections,
                 (struct merged_section){.section = *id, .input_size = (uint32_t)section->size});
            total += section->size;
        }
    }
    return total;
}

void merge_sections(struct worker *worker, struct layout *layout)
{
    uint64_t total_size = gather_sections(worker, layout);
    if (merge_by_numbers(worker, layout))
        return;
    uint32_t count = layout->merging->sections.count;
    struct merger merger = {layout, layout->merging->sections.items, count};
    parallel_for(worker, count, total_size / 2 + (uint64_t)count * 100, split_section, &merger);

    uint64_t piece_count = plan_turns(worker, &merger);
    if (piece_count > UINT32_MAX / 2)
        fail(worker, LNK_ERROR_LIMIT, "the link has more than %u strings and constants to merge",
             UINT32_MAX / 2);
    merger.slot_count = piece_count + piece_count / 2 + 1;
    merger.slots = NEW_SHARED_ARRAY(worker, _Atomic uint64_t, merger.slot_count + 1);

    parallel_for(worker, merger.turns.count - 1, piece_count * 30, insert_pieces, &merger);
    give_back(worker, (void *)merger.slots, (merger.slot_count + 1) * sizeof *merger.slots);
    parallel_for(worker, count, piece_count * 3, place_originals, &merger);
    parallel_for(worker, merger.turns.count - 1, piece_count * 5, follow_originals, &merger);
}

void write_merged_section(const struct layout *layout, const struct section *section, uint8_t *out)
{
    const struct merged_section *merged = &layout->merging->sections.items[section->detail];
    if (section->alignment_shift > 0)
        memset(out, 0, section->size);
    /* Neighbours that stay neighbours are copied together. */
    uint32_t from = 0, to = 0, size = 0;
    for (const struct piece *piece = merged->pieces; piece < merged->pieces + merged->piece_count; piece++) {
        uint64_t place = LOAD(piece->place);
        __builtin_prefetch((const char *)piece + 1024);
        if (place >> 32 != merged->section)
            continue;
        __builtin_prefetch(section->data + piece->start + 1024);
        if (piece->start != from + size || (uint32_t)place != to + size) {
            memcpy(out + to, section->data + from, size);
            from = piece->start;
            to = (uint32_t)place;
            size = 0;
        }
        size += piece_size(piece);
    }
    memcpy(out + to, section->data + from, size);
}
