/* Equal pieces have equal numbers, so one walk in link order finds the first copies. The classes take turns
 * with one table of places, which each leaves empty. */
#include "synth/numbered_merge.h"

#include "reloc/prefetch.h"
#include "synth/lexicon.h"
#include "synth/merge_rules.h"

struct numbered_merger {
    const struct layout *layout;
    struct numbers numbers;
    uint64_t *places;            /* By number. */
    const struct keyed *members; /* Of the class in hand; the values are indices of merged sections. */
    bool has_overflowed;
};

static void place_first_copies(struct worker *worker, struct numbered_merger *merger, uint64_t index)
{
    const struct merged_section merged = merger->layout->merging->sections.items[index];
    struct section *section = section_at(merger->layout, merged.section);
    uint64_t size = 0, alignment = (uint64_t)1 << section->alignment_shift, *places = merger->places;
    const struct numbered_piece *piece = merger->numbers.of_section[index];
    for (const struct numbered_piece *end = piece + merged.piece_count; piece < end; piece++)
        places[piece->number] =
            place_piece(&merged, piece[1].start - piece->start, places[piece->number], alignment, &size);
    section->size = size;
    if (size > UINT32_MAX)
        merger->has_overflowed = true;
    else
        shrink_section(worker, merger->layout, section, size);
}

/* Every section that is too large gets its error, in link order, as in the other way of merging. */
static void check_size(struct worker *worker, void *context, uint32_t index)
{
    const struct layout *layout = ((const struct numbered_merger *)context)->layout;
    struct section *section = section_at(layout, layout->merging->sections.items[index].section);
    shrink_section(worker, layout, section, section->size);
}

static void list_pieces(struct worker *worker, void *context, uint32_t member)
{
    (void)worker;
    const struct numbered_merger *merger = context;
    uint64_t index = merger->members[member].value;
    const struct merged_section merged = merger->layout->merging->sections.items[index];
    const struct numbered_piece *numbered = merger->numbers.of_section[index];
    const uint64_t *places = merger->places;
    for (uint32_t at = 0; at <= merged.piece_count; at++) {
        merged.pieces[at].section = merged.section;
        merged.pieces[at].start = numbered[at].start;
        STORE(merged.pieces[at].place, places[numbered[at].number]);
    }
}

static void merge_class(struct worker *worker, struct numbered_merger *merger, uint32_t count)
{
    const struct merged_section *sections = merger->layout->merging->sections.items;
    uint64_t piece_count = 0;
    for (uint32_t member = 0; member < count; member++) {
        if (member + 1 < count)
            prefetch_range(merger->numbers.of_section[merger->members[member + 1].value], 256, 256);
        place_first_copies(worker, merger, merger->members[member].value);
        piece_count += sections[merger->members[member].value].piece_count;
    }
    parallel_for(worker, count, piece_count * 2, list_pieces, merger);
    if (piece_count > merger->numbers.end / 8) {
        memset(merger->places, 0, merger->numbers.end * sizeof *merger->places);
        return;
    }
    for (const struct keyed *member = merger->members; member < merger->members + count; member++)
        for (uint32_t at = 0; at < sections[member->value].piece_count; at++)
            merger->places[merger->numbers.of_section[member->value][at].number] = 0;
}

bool merge_by_numbers(struct worker *worker, const struct layout *layout)
{
    struct numbered_merger merger = {layout, number_pieces(worker, layout)};
    if (!merger.numbers.of_section)
        return false;
    const struct merged_section *sections = layout->merging->sections.items;
    uint32_t count = layout->merging->sections.count;
    struct keyed *order = NEW_UNCLEARED_ARRAY(worker, struct keyed, count);
    for (uint32_t index = 0; index < count; index++)
        order[index] = (struct keyed){class_of(section_at(layout, sections[index].section)), index};
    sort_keyed(worker, order, count);
    merger.places = NEW_ARRAY(worker, uint64_t, merger.numbers.end);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        merger.members = order + first;
        merge_class(worker, &merger, end - first);
    }
    if (merger.has_overflowed)
        parallel_for(worker, count, count, check_size, &merger);
    give_back(worker, merger.places, merger.numbers.end * sizeof *merger.places);
    return true;
}
