/* The lexicon only grows, so it is dropped when it is far larger than any link has needed. Numbers hold for
 * one edition. */
#include "synth/lexicon.h"

#include "model/symbol_table.h"
#include "synth/split.h"

enum {
    LEAST_NOTED_SECTION = 512, /* For a smaller one, a note costs more than it saves. */
    LEAST_NOTED_TOTAL = 64 << 10,
    COST_OF_SECTION = 300,
    MOST_PIECES = 1 << 28,
    ROOM_PER_PIECE = 96, /* Beside its bytes. */
    TOLERATED_GROWTH = 4 /* Over the room that the largest link needs. */
};

struct lexicon {
    struct symbol_table table; /* Only its names count. */
    uint64_t largest_need;
};

/* The note about a section. Its words, if it has any, follow its pieces. */
struct pieces_note {
    uint64_t edition;
    uint32_t piece_count, entry_size;
    struct numbered_piece pieces[];
};

struct numbering {
    const struct layout *layout;
    struct merged_section *sections;
    uint64_t edition;
    struct numbers numbers;
    struct id_lists unnumbered;
    id_vector fresh; /* Those lists, joined. */
};

/* NULL if the section gets no note. */
static struct notebook *notebook_for(const struct layout *layout, const struct merged_section *merged)
{
    const struct section *section = section_at(layout, merged->section);
    return merged->input_size < LEAST_NOTED_SECTION ? NULL : section_notebook(layout, section);
}

/* Two sections may share their bytes, but never their header. */
static const void *subject_of(const struct layout *layout, const struct merged_section *merged)
{
    return section_header(layout, section_at(layout, merged->section));
}

static struct pieces_note *note_about(const struct layout *layout, const struct merged_section *merged)
{
    struct notebook *notebook = notebook_for(layout, merged);
    return notebook ? (struct pieces_note *)find_note(notebook, NOTE_PIECES, subject_of(layout, merged)).data
                    : NULL;
}

static void recall_or_split(struct worker *worker, void *context, uint32_t index)
{
    struct numbering *numbering = context;
    struct merged_section *merged = &numbering->sections[index];
    const struct pieces_note *note = note_about(numbering->layout, merged);
    if (!note || note->edition != numbering->edition) {
        split_into_pieces(worker, numbering->layout, merged, 0);
        list_id(worker, &numbering->unnumbered, index);
        return;
    }
    merged->piece_count = note->piece_count;
    merged->entry_size = note->entry_size;
    merged->pieces = NEW_UNCLEARED_ARRAY(worker, struct piece, (size_t)note->piece_count + 1);
    if (section_at(numbering->layout, merged->section)->flags & SHF_STRINGS)
        merged->words = (const struct piece_word *)(note->pieces + note->piece_count + 1);
    numbering->numbers.of_section[index] = note->pieces;
}

static void look_up_pieces(struct worker *worker, void *context, uint32_t index)
{
    const struct numbering *numbering = context;
    const struct merged_section *merged = &numbering->sections[numbering->fresh.items[index]];
    const char *data = (const char *)section_at(numbering->layout, merged->section)->data;
    struct symbol_table *table = &worker->call->runtime->lexicon->table;
    for (struct piece *next = merged->pieces, *end = next + merged->piece_count; next < end;) {
        struct name_batch batch;
        batch.count = 0;
        for (const struct piece *piece = next; piece < end && batch.count < NAME_BATCH; piece++)
            add_to_batch(table, &batch, data + piece->start,
                         (struct name_key){piece_size(piece), (uint32_t)LOAD(piece->place)});
        intern_names(worker, table, &batch);
        for (uint32_t at = 0; at < batch.count; at++, next++)
            STORE(next->place, batch.ids[at]);
    }
}

static void fill_note(struct pieces_note *note, const struct merged_section *merged, uint64_t edition)
{
    *note = (struct pieces_note){edition, merged->piece_count, merged->entry_size};
    for (uint32_t index = 0; index < merged->piece_count; index++)
        note->pieces[index] =
            (struct numbered_piece){merged->pieces[index].start, (uint32_t)LOAD(merged->pieces[index].place)};
    note->pieces[merged->piece_count] = (struct numbered_piece){merged->input_size};
}

static void make_note(struct worker *worker, void *context, uint32_t fresh_index)
{
    const struct numbering *numbering = context;
    const struct layout *layout = numbering->layout;
    uint32_t index = numbering->fresh.items[fresh_index];
    const struct merged_section *merged = &numbering->sections[index];
    bool is_kept = notebook_for(layout, merged) && !note_about(layout, merged);
    size_t count = (size_t)merged->piece_count + 1;
    size_t words_size = is_kept && merged->words ? (merged->input_size / 64 + 1) * sizeof *merged->words : 0;
    size_t size = sizeof(struct pieces_note) + count * sizeof(struct numbered_piece) + words_size;
    struct pieces_note *note = allocate_uncleared(worker, size, 1);
    fill_note(note, merged, numbering->edition);
    numbering->numbers.of_section[index] = note->pieces;
    if (words_size > 0)
        memcpy(note->pieces + count, merged->words, words_size);
    if (is_kept)
        keep_note(worker, notebook_for(layout, merged), NOTE_PIECES, subject_of(layout, merged), note, size);
}

/* Earlier layouts may still point at a note's words, so it is mended where it lies. An input that is named
 * twice would have two workers do that at once. */
static void renew_notes(const struct numbering *numbering)
{
    FOR_EACH (index, &numbering->fresh) {
        struct pieces_note *note = note_about(numbering->layout, &numbering->sections[*index]);
        if (note && note->edition != numbering->edition &&
            note->piece_count == numbering->sections[*index].piece_count)
            fill_note(note, &numbering->sections[*index], numbering->edition);
    }
}

/* Returns the number of pieces. */
static uint64_t look_up_fresh_pieces(struct worker *worker, struct numbering *numbering)
{
    struct runtime *runtime = worker->call->runtime;
    uint64_t count = 0;
    FOR_EACH (index, &numbering->fresh)
        count += numbering->sections[*index].piece_count;
    struct region *own = switch_region(worker, &runtime->lexicon_region);
    if (!runtime->lexicon)
        runtime->lexicon = NEW(worker, struct lexicon);
    runtime->lexicon->table.copies_names = true;
    reserve_symbols(worker, &runtime->lexicon->table, count);
    parallel_for(worker, numbering->fresh.count, count * 40, look_up_pieces, numbering);
    switch_region(worker, own);
    return count;
}

static bool lexicon_pays(const struct runtime *runtime, const struct layout *layout)
{
    if (runtime->link_count < 2)
        return false;
    uint64_t total = 0, noted = 0;
    FOR_EACH (merged, &layout->merging->sections) {
        total += merged->input_size;
        noted += notebook_for(layout, merged) ? merged->input_size : 0;
    }
    bool fits = total <= min_u64(runtime->cache_limit / TOLERATED_GROWTH, MOST_PIECES);
    return fits && noted >= max_u64(total / 2, LEAST_NOTED_TOTAL);
}

static void bound_lexicon(struct runtime *runtime, const struct layout *layout)
{
    struct lexicon *lexicon = runtime->lexicon;
    if (!lexicon)
        return;
    uint64_t need = 0;
    FOR_EACH (merged, &layout->merging->sections)
        need += merged->input_size + (uint64_t)merged->piece_count * ROOM_PER_PIECE;
    lexicon->largest_need = max_u64(lexicon->largest_need, need);
    uint64_t most = min_u64(lexicon->largest_need * TOLERATED_GROWTH, runtime->cache_limit);
    if (LOAD(lexicon->table.count) > MOST_PIECES || region_used_size(&runtime->lexicon_region) > most)
        drop_lexicon(runtime);
}

static void number_sections(struct worker *worker, void *context)
{
    struct numbering *numbering = context;
    uint32_t count = numbering->layout->merging->sections.count;
    numbering->numbers.of_section = NEW_ARRAY(worker, const struct numbered_piece *, count);
    parallel_for(worker, count, (uint64_t)count * COST_OF_SECTION, recall_or_split, numbering);
    numbering->fresh = join_lists(worker, &numbering->unnumbered);
    uint64_t fresh_count = look_up_fresh_pieces(worker, numbering);
    renew_notes(numbering);
    parallel_for(worker, numbering->fresh.count, fresh_count * 4, make_note, numbering);
    numbering->numbers.end = LOAD(worker->call->runtime->lexicon->table.count);
}

struct numbers number_pieces(struct worker *worker, const struct layout *layout)
{
    struct runtime *runtime = worker->call->runtime;
    if (!lexicon_pays(runtime, layout))
        return (struct numbers){0};
    struct numbering numbering = {layout, layout->merging->sections.items, runtime->lexicon_edition};
    struct region *own = worker->region;
    /* A link that stops half way has made the lexicon grow too. */
    bool finished = run_guarded(worker, number_sections, &numbering);
    bound_lexicon(runtime, layout);
    if (!finished) {
        switch_region(worker, own);
        stop(worker, LNK_OK);
    }
    return numbering.numbers;
}
