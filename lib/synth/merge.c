/* Merging: splits sections into pieces, finds the first copy of each, and keeps only that.
 *
 * All workers insert into one hash table, where the earlier piece takes the slot. So the first copy in link
 * order wins whatever the timing, and the output keeps the order of the input. */
#include "synth/merge.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "synth/split.h"

/* Before a piece has its place, that field holds its hash; then zero if it is the first copy, or else
 * FOLLOWS and the address of an earlier one. A slot holds an address too, under the top bits of the hash. */
#define FOLLOWS ((uint64_t)1 << 63)

enum {
    ADDRESS_BITS = 48,
    LOOKAHEAD = 8,
    PIECES_PER_RUN = 2048
};

/* Some pieces of one section. One section may hold most of a link's, so workers share runs instead. */
struct piece_run {
    struct piece *first, *end;
};

struct merger {
    const struct layout *layout;
    struct merged_section *sections;
    VECTOR(struct piece_run) runs;
    _Atomic uint64_t *slots;
    uint64_t slot_count;
};

static struct piece *piece_in(uint64_t word)
{
    return (struct piece *)(uintptr_t)(word %
                                       ((uint64_t)1 << ADDRESS_BITS)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Pieces merge only within an output section, and only where that keeps them aligned. */
static uint64_t class_of(const struct section *section)
{
    return (uint64_t)section->output << 8 | section->alignment_shift;
}

static void split_section(struct worker *worker, void *context, uint32_t index)
{
    const struct merger *merger = context;
    struct merged_section *merged = &merger->sections[index];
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

/* The piece that an insertion will probably be compared with, or NULL. */
static const struct piece *likely_rival(const struct merger *merger, const struct piece *piece)
{
    uint64_t hash = LOAD(piece->place);
    const _Atomic uint64_t *place = home_slot(merger, hash);
    uint64_t slot = atomic_load_explicit(place, memory_order_acquire);
    if (slot != 0 && (slot ^ hash) >> ADDRESS_BITS)
        slot = atomic_load_explicit(place + 1, memory_order_acquire);
    return (slot ^ hash) >> ADDRESS_BITS ? NULL : piece_in(slot);
}

ALWAYS_INLINE void prefetch_bytes(const struct layout *layout, const struct piece *piece)
{
    __builtin_prefetch(piece_bytes(layout, piece));
    __builtin_prefetch(piece_bytes(layout, piece) + 64);
}

/* A lookup is three dependent loads: the slot, the piece, its bytes. Each is started some pieces ahead. */
static void insert_pieces(struct worker *worker, void *context, uint32_t index)
{
    (void)worker;
    const struct merger *merger = context;
    struct piece *pieces = merger->runs.items[index].first;
    uint64_t count = (uint64_t)(merger->runs.items[index].end - pieces);
    for (uint64_t ahead = 0; ahead < count + (uint64_t)3 * LOOKAHEAD; ahead++) {
        uint64_t second = ahead - LOOKAHEAD, third = second - LOOKAHEAD, current = third - LOOKAHEAD;
        if (ahead < count) {
            __builtin_prefetch((const char *)&pieces[ahead] + 512);
            __builtin_prefetch(home_slot(merger, LOAD(pieces[ahead].place)), 1);
        }
        const struct piece *rival;
        if (second < count && (rival = likely_rival(merger, &pieces[second])) != NULL)
            __builtin_prefetch(rival);
        if (third < count && (rival = likely_rival(merger, &pieces[third])) != NULL) {
            prefetch_bytes(merger->layout, rival);
            prefetch_bytes(merger->layout, &pieces[third]);
        }
        if (current < count)
            insert_piece(merger, &pieces[current]);
    }
}

static void place_originals(struct worker *worker, void *context, uint32_t index)
{
    const struct merger *merger = context;
    const struct merged_section *merged = &merger->sections[index];
    struct section *section = section_at(merger->layout, merged->section);
    uint64_t size = 0, alignment = (uint64_t)1 << section->alignment_shift;
    for (struct piece *piece = merged->pieces; piece < merged->pieces + merged->piece_count; piece++) {
        uint64_t place = LOAD(piece->place), start = align_up(size, alignment);
        STORE(piece->place, place ? place : (uint64_t)merged->section << 32 | start);
        size = place ? size : start + piece_size(piece);
    }
    if (size > UINT32_MAX)
        fail(worker, LNK_ERROR_LIMIT, "%s: its aligned pieces take more than 4 GiB",
             describe_section(worker, merger->layout, section));
    section->size = size;
    if (size == 0)
        section->alignment_shift = 0;
}

static void follow_originals(struct worker *worker, void *context, uint32_t index)
{
    (void)worker;
    struct piece_run run = ((const struct merger *)context)->runs.items[index];
    for (struct piece *piece = run.first; piece < run.end; piece++) {
        uint64_t later = run.end - piece > 32 ? LOAD(piece[32].place) : 0, place = LOAD(piece->place);
        __builtin_prefetch(later & FOLLOWS ? piece_in(later) : piece);
        if (!(place & FOLLOWS))
            continue;
        while (place & FOLLOWS)
            place = LOAD(piece_in(place)->place);
        STORE(piece->place, place);
    }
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
    uint32_t count = layout->merging->sections.count;
    struct merger merger = {layout, layout->merging->sections.items};
    parallel_for(worker, count, total_size / 2 + (uint64_t)count * 100, split_section, &merger);

    uint64_t piece_count = 0;
    RESERVE(worker, &merger.runs, count);
    FOR_EACH (merged, &layout->merging->sections) {
        piece_count += merged->piece_count;
        for (uint64_t first = 0; first < merged->piece_count; first += PIECES_PER_RUN)
            PUSH(worker, &merger.runs,
                 (struct piece_run){merged->pieces + first,
                                    merged->pieces + min_u64(first + PIECES_PER_RUN, merged->piece_count)});
    }
    if (piece_count > UINT32_MAX / 2)
        fail(worker, LNK_ERROR_LIMIT, "the link has more than %u strings and constants to merge",
             UINT32_MAX / 2);
    merger.slot_count = piece_count + piece_count / 2 + 1;
    merger.slots = NEW_SHARED_ARRAY(worker, _Atomic uint64_t, merger.slot_count + 1);

    parallel_for(worker, merger.runs.count, piece_count * 30, insert_pieces, &merger);
    give_back(worker, (void *)merger.slots, (merger.slot_count + 1) * sizeof *merger.slots);
    parallel_for(worker, count, piece_count * 3, place_originals, &merger);
    parallel_for(worker, merger.runs.count, piece_count * 5, follow_originals, &merger);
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
