/* Loading: files are opened and offer their symbols, and so pull in the archive members that define what they
 * need.
 *
 * This goes in waves. All files of a wave load at once; only then is it decided which members make up the
 * next, so the result does not depend on timing. */
#include "resolve/resolver.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "format/shared_library.h"
#include "model/arch.h"
#include "model/symbol_table.h"

enum {
    LEAST_SLICE = 1 << 16
};

struct wave {
    struct resolver *resolver;
    id_vector positions;
    keyed_vector causes; /* For each position, the symbol that wants it; empty for the first wave. */
    uint32_t first_offered;
};

/* The note about a file's tables. */
struct elf_view {
    struct elf_file elf;
    bool holds_ir;
};

static const char *view_elf(struct worker *worker, struct file *file)
{
    struct bytes bytes = file->input.bytes, note = find_note(file->input.notebook, NOTE_ELF_VIEW, bytes.data);
    if (note.data) {
        file->elf = ((const struct elf_view *)note.data)->elf;
        file->holds_ir = ((const struct elf_view *)note.data)->holds_ir;
        return NULL;
    }
    const char *problem = open_elf(&file->elf, bytes);
    if (problem)
        return problem;
    file->holds_ir = file->elf.has_excluded && file->kind == FILE_OBJECT && elf_holds_ir(&file->elf);
    keep_note(worker, file->input.notebook, NOTE_ELF_VIEW, bytes.data,
              &(struct elf_view){file->elf, file->holds_ir}, sizeof(struct elf_view));
    return NULL;
}

struct file *open_candidate(struct worker *worker, const struct resolver *resolver, uint32_t position)
{
    const struct candidate *candidate = &resolver->link->candidates.items[position];
    struct file *file = NEW(worker, struct file);
    file->position = position;
    file->looks_from = candidate->first_position;
    file->source = candidate->source;
    file->input = candidate->source->input;
    if (candidate->archive)
        open_input_member(worker, &file->input, &candidate->source->input, candidate->archive,
                          candidate->offset);
    lnk_input_kind kind = file->input.kind;
    if (candidate->archive && kind != LNK_INPUT_OBJECT && kind != LNK_INPUT_BITCODE)
        return NULL;
    file->kind = kind == LNK_INPUT_SHARED_LIBRARY ? FILE_SHARED : FILE_OBJECT;
    file->holds_ir = kind == LNK_INPUT_BITCODE;
    if (file->holds_ir)
        return file;
    if (kind != LNK_INPUT_OBJECT && kind != LNK_INPUT_SHARED_LIBRARY)
        fail_in_input(worker, &file->input, "it is not an ELF object, archive or shared library");
    const char *problem = view_elf(worker, file);
    if (!problem && file->kind == FILE_SHARED) {
        file->library = NEW(worker, struct shared_library);
        problem = open_shared_library(worker, file->library, &file->elf);
    }
    if (problem)
        fail_in_input(worker, &file->input, "cannot be linked: %s", problem);
    uint16_t machine = resolver->link->arch->machine;
    if (file->elf.header->machine != machine)
        fail_in_input(worker, &file->input, "it is for %s, but the link is for %s",
                      elf_machine_name(file->elf.header->machine), elf_machine_name(machine));
    return file;
}

static void open_file(struct worker *worker, void *context, uint32_t index)
{
    const struct wave *wave = context;
    const struct link *link = wave->resolver->link;
    uint32_t position = wave->positions.items[index];
    struct file *file = open_candidate(worker, wave->resolver, position);
    link->positions[position] = file;
    if (file && wave->causes.count > 0) {
        file->wanted_symbol = (uint32_t)wave->causes.items[index].value;
        const struct symbol *symbol = symbol_at(link, file->wanted_symbol);
        /* Once there is a weak definition, the claim no longer tells who referred to the symbol. */
        file->wanted_by = symbol_rank(symbol) == RANK_WEAK ? 0 : claim_position(LOAD(symbol->claim));
        if (symbol_rank(symbol) != RANK_COMMON && !(LOAD(symbol->flags) & SYMBOL_WANTED_IN_ORDER))
            file->looks_from = NO_POSITION;
    }
}

static void offer_one(struct worker *worker, void *context, uint32_t wave_index)
{
    const struct wave *wave = context;
    struct file *file =
        wave->resolver->link->positions[wave->positions.items[wave->first_offered + wave_index]];
    if (file)
        offer_file(worker, wave->resolver, file);
}

/* Room must be reserved as if every name were new, though few are. Going in slices keeps the table small. */
static void offer_wave(struct worker *worker, struct wave *wave)
{
    struct link *link = wave->resolver->link;
    for (wave->first_offered = 0; wave->first_offered < wave->positions.count;) {
        uint64_t names = 0, slice = max_u64(LEAST_SLICE, LOAD(link->table.count) / 4);
        uint32_t count = 0;
        for (; wave->first_offered + count < wave->positions.count &&
               (names < slice || count < 4 * worker_count(worker));
             count++) {
            const struct file *file = link->positions[wave->positions.items[wave->first_offered + count]];
            names += file ? count_offered_names(file) : 0;
        }
        reserve_symbols(worker, &link->table, names);
        parallel_for(worker, count, names * 60 + (uint64_t)count * 300, offer_one, wave);
        wave->first_offered += count;
    }
}

static void load_wave(struct worker *worker, struct wave *wave)
{
    struct link *link = wave->resolver->link;
    uint32_t count = wave->positions.count;
    parallel_for(worker, count, can_read_in_parallel(worker) ? (uint64_t)count * 3000 : 0, open_file, wave);
    FOR_EACH (position, &wave->positions) {
        struct file *file = link->positions[*position];
        if (UNLIKELY(file && file->holds_ir))
            file = link->positions[*position] = stand_in_for_ir(worker, wave->resolver, file);
        if (file && file->library) {
            admit_shared_library(worker, wave->resolver, file);
        } else if (file) {
            link->symbol_total += file->elf.symbol_count;
            link->section_total += file->elf.content_count;
        }
    }
    offer_wave(worker, wave);
}

/* A weak or common definition in a later input is loaded early only because we go in waves. It must not keep
 * out the member that overrides it. */
static bool lacks_definition(const struct link *link, const struct symbol *symbol, uint32_t provider)
{
    enum rank rank = symbol_rank(symbol);
    if (rank != RANK_WEAK && rank != RANK_COMMON)
        return rank > RANK_SHARED;
    return LOAD(symbol->flags) & SYMBOL_WANTED_IN_ORDER &&
           link->candidates.items[claim_position(LOAD(symbol->claim))].first_position > provider;
}

/* Turns the wanted symbols that still lack a definition into the next wave. */
static void choose_members(struct worker *worker, struct wave *wave)
{
    struct resolver *resolver = wave->resolver;
    const struct link *link = resolver->link;
    keyed_vector *causes = &wave->causes;
    causes->count = 0;
    id_vector wanted = join_lists(worker, &resolver->wanted);
    FOR_EACH (id, &wanted) {
        const struct symbol *symbol = symbol_at(link, *id);
        uint32_t position = LOAD(symbol->provider);
        if (position != NO_POSITION && !link->positions[position] &&
            lacks_definition(link, symbol, position) && !earlier_library_defines(link, symbol, position))
            PUSH(worker, causes, (struct keyed){position, *id});
    }
    sort_keyed(worker, causes->items, causes->count);
    wave->positions.count = 0;
    FOR_EACH (cause, causes) {
        struct keyed *kept = &causes->items[wave->positions.count];
        if (wave->positions.count == 0 || kept[-1].key != cause->key) {
            *kept = *cause;
            PUSH(worker, &wave->positions, (uint32_t)cause->key);
        } else if (LOAD(symbol_at(link, (uint32_t)cause->value)->claim) <
                   LOAD(symbol_at(link, (uint32_t)kept[-1].value)->claim)) {
            kept[-1] = *cause;
        }
    }
}

static void number_files(struct worker *worker, struct link *link)
{
    link->files.count = 0;
    for (uint32_t position = 0; position < link->position_count; position++) {
        struct file *file = link->positions[position];
        if (file) {
            file->id = link->files.count;
            PUSH(worker, &link->files, file);
        }
    }
}

void load_queued_files(struct worker *worker, struct resolver *resolver)
{
    struct wave wave = {resolver, resolver->pending};
    resolver->pending = (id_vector){0};
    load_wave(worker, &wave);
    number_files(worker, resolver->link);
}

void extract_member(struct worker *worker, struct resolver *resolver, uint32_t position, uint32_t symbol)
{
    struct wave wave = {resolver};
    PUSH(worker, &wave.positions, position);
    PUSH(worker, &wave.causes, (struct keyed){position, symbol});
    load_wave(worker, &wave);
}

void extract_members(struct worker *worker, struct resolver *resolver)
{
    struct wave wave = {resolver};
    do {
        for (choose_members(worker, &wave); wave.positions.count > 0; choose_members(worker, &wave))
            load_wave(worker, &wave);
        number_files(worker, resolver->link);
    } while (extract_block_data(worker, resolver));
}
