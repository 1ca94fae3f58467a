/* Loading: files offer their symbols, and pull in the archive members that define what they need.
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

static void add_flags(struct worker *worker, struct resolver *resolver, uint32_t id, uint16_t flags)
{
    struct symbol *symbol = symbol_at(resolver->link, id);
    uint16_t before = SET_BITS(symbol->flags, flags);
    if (flags & ~before & (SYMBOL_WANTED | SYMBOL_WANTED_IN_ORDER) && LOAD(symbol->provider) != NO_POSITION)
        list_id(worker, &resolver->wanted, id);
}

static uint16_t reference_flags(bool is_strong)
{
    return SYMBOL_REFERENCED | (is_strong ? SYMBOL_STRONGLY_REFERENCED | SYMBOL_WANTED : 0);
}

uint32_t refer_to_symbol(struct worker *worker, struct resolver *resolver, const char *name, bool is_strong)
{
    struct link *link = resolver->link;
    uint32_t id = intern_symbol(worker, link, name);
    atomic_min_u64(
        &symbol_at(link, id)->claim,
        make_claim(is_strong ? RANK_STRONG_REFERENCE : RANK_WEAK_REFERENCE, 0, link->named_symbols.count));
    PUSH(worker, &link->named_symbols, id);
    /* Unlike an object's reference, this one does not make a missing definition an error. */
    add_flags(worker, resolver, id,
              SYMBOL_ROOT | SYMBOL_REFERENCED | (is_strong ? SYMBOL_WANTED | SYMBOL_WANTED_IN_ORDER : 0));
    return id;
}

static void offer_symbol(struct worker *worker, struct resolver *resolver, struct file *file, uint32_t index,
                         uint32_t id)
{
    const struct elf_symbol *entry = &file->elf.symbols[index];
    enum rank rank = rank_of_entry(entry);
    uint16_t flags = visibility_flags(ELF64_ST_VISIBILITY(entry->other));
    if (rank > RANK_SHARED) {
        /* A weak reference never extracts a member (gABI, "Symbol Table"). */
        flags |= reference_flags(rank == RANK_STRONG_REFERENCE);
        const keyed_vector *redirections = &resolver->redirections;
        if (UNLIKELY(LOAD(symbol_at(resolver->link, id)->flags) & SYMBOL_REDIRECTED))
            id =
                (uint32_t)redirections->items[find_keyed(redirections->items, redirections->count, id)].value;
        if (rank == RANK_STRONG_REFERENCE &&
            LOAD(symbol_at(resolver->link, id)->provider) >= file->looks_from)
            flags |= SYMBOL_WANTED_IN_ORDER;
    } else if (UNLIKELY(elf_symbol_section(&file->elf, index) >= file->elf.section_count)) {
        fail_in_input(worker, &file->input, "symbol %s lies in a section that does not exist",
                      elf_symbol_name(&file->elf, index));
    }
    file->symbol_ids[index - file->elf.first_global] = id;
    file->has_commons |= rank == RANK_COMMON;
    uint64_t rival =
        atomic_min_u64(&symbol_at(resolver->link, id)->claim, make_claim(rank, file->position, index));
    if (UNLIKELY(rank == RANK_STRONG && claim_rank(rival) == RANK_STRONG)) {
        flags |= SYMBOL_CONTESTED;
        STORE(resolver->has_contests, true);
    }
    add_flags(worker, resolver, id, flags);
}

/* A reference that names a version was met when the library was linked, so it pulls in no member. */
static void offer_library_reference(struct worker *worker, struct resolver *resolver, struct file *file,
                                    uint32_t index, uint32_t id)
{
    bool is_wanted = elf_symbol_binding(&file->elf.symbols[index]) != STB_WEAK &&
                     shared_symbol_version(file->library, index) <= VER_NDX_GLOBAL;
    file->symbol_ids[index - file->elf.first_global] = id;
    atomic_min_u64(&symbol_at(resolver->link, id)->claim,
                   make_claim(RANK_SHARED_REFERENCE, file->position, index));
    add_flags(worker, resolver, id, SYMBOL_SEEN_BY_SHARED | (is_wanted ? SYMBOL_WANTED : 0));
}

static uint32_t signature_of(struct worker *worker, struct link *link, const struct file *file,
                             uint32_t index)
{
    const struct elf_file *elf = &file->elf;
    if (index >= elf->symbol_count)
        fail_in_input(worker, &file->input, "a section group has no signature");
    if (index >= elf->first_global)
        return file_symbol_id(file, index);
    return intern_name(worker, &link->table, elf_symbol_or_section_name(elf, index));
}

static void offer_groups(struct worker *worker, struct link *link, struct file *file)
{
    const struct elf_file *elf = &file->elf;
    RESERVE(worker, &file->groups, elf->group_count);
    for (uint32_t index = 1, seen = 0; seen < elf->group_count && index < elf->section_count; index++) {
        const struct elf_section *section = &elf->sections[index];
        __builtin_prefetch((const char *)section + 2048);
        if (section->type != SHT_GROUP)
            continue;
        seen++;
        __builtin_prefetch(elf_contents(elf, section).data + 256);
        if (section->size < 4 || !(read32(elf_contents(elf, section).data) & GRP_COMDAT))
            continue;
        uint32_t signature = signature_of(worker, link, file, section->info);
        struct group group = {signature, index};
        PUSH(worker, &file->groups, group);
        /* Most groups that will lose have lost already, and their headers are in the cache now. */
        if (atomic_min_u32(&symbol_at(link, signature)->group_owner, file->position) < file->position)
            drop_group(worker, file, &group);
    }
}

static uint32_t offered_end(const struct file *file)
{
    return file->library ? (uint32_t)max_u64(file->library->references_end, file->elf.first_global)
                         : file->elf.symbol_count;
}

ALWAYS_INLINE void prefetch_name(const struct file *file, uint32_t index)
{
    __builtin_prefetch((const char *)&file->elf.symbols[index] + 1024);
    const char *name = elf_symbol_name(&file->elf, index);
    __builtin_prefetch(name);
    __builtin_prefetch(name + 64);
}

/* The note about a file's global names. */
struct global_names {
    bool has_version;
    struct name_key keys[];
};

static struct name_key read_name(struct worker *worker, const struct file *file, uint32_t index,
                                 bool *has_version)
{
    if (UNLIKELY(file->elf.symbols[index].name >= file->elf.symbol_names.size))
        fail_in_input(worker, &file->input, "the name of symbol %u lies outside the string table", index);
    return key_of_name(elf_symbol_name(&file->elf, index), has_version);
}

static void offer_batch(struct worker *worker, struct resolver *resolver, struct file *file,
                        struct name_batch *batch, const uint32_t *indices)
{
    intern_names(worker, &resolver->link->table, batch);
    for (uint32_t at = 0; at < batch->count; at++)
        if (file->library)
            offer_library_reference(worker, resolver, file, indices[at], batch->ids[at]);
        else
            offer_symbol(worker, resolver, file, indices[at], batch->ids[at]);
}

/* Takes the keys from `known` if that is not NULL, and puts them in `noted` if that is not. Returns whether a
 * name that it read has a version. */
static bool offer_globals(struct worker *worker, struct resolver *resolver, struct file *file,
                          const struct name_key *known, struct name_key *noted)
{
    uint32_t first = file->elf.first_global, end = offered_end(file);
    bool has_version = false;
    for (uint32_t index = first; index < min_u64(end, first + NAME_BATCH); index++)
        prefetch_name(file, index);
    for (uint32_t index = first; index < end;) {
        struct name_batch batch;
        uint32_t indices[NAME_BATCH];
        for (batch.count = 0; index < end && batch.count < NAME_BATCH; index++) {
            if (file->library && file->elf.symbols[index].section != SHN_UNDEF)
                continue;
            if (index + NAME_BATCH < end)
                prefetch_name(file, index + NAME_BATCH);
            struct name_key key = known ? known[index - first] : read_name(worker, file, index, &has_version);
            if (noted)
                noted[index - first] = key;
            indices[batch.count] = index;
            add_to_batch(&resolver->link->table, &batch, elf_symbol_name(&file->elf, index), key);
        }
        offer_batch(worker, resolver, file, &batch, indices);
    }
    return has_version;
}

static void offer_object(struct worker *worker, struct resolver *resolver, struct file *file)
{
    struct notebook *notebook = file->input.notebook;
    const void *subject = file->elf.header;
    const struct global_names *known =
        (const struct global_names *)find_note(notebook, NOTE_GLOBAL_NAMES, subject).data;
    if (known || !notebook_covers(notebook, subject)) {
        file->has_versions = offer_globals(worker, resolver, file, known ? known->keys : NULL, NULL) ||
                             (known && known->has_version);
    } else {
        size_t size = sizeof *known + (file->elf.symbol_count - file->elf.first_global) * sizeof *known->keys;
        struct global_names *noted = borrow_room(worker, size, 1);
        file->has_versions = noted->has_version = offer_globals(worker, resolver, file, NULL, noted->keys);
        keep_note(worker, notebook, NOTE_GLOBAL_NAMES, subject, noted, size);
    }
    offer_groups(worker, resolver->link, file);
}

static void offer_file(struct worker *worker, void *context, uint32_t wave_index)
{
    const struct wave *wave = context;
    struct file *file =
        wave->resolver->link->positions[wave->positions.items[wave->first_offered + wave_index]];
    if (!file)
        return;
    file->symbol_ids = NEW_ARRAY(worker, uint32_t, offered_end(file) - file->elf.first_global);
    if (file->library)
        offer_globals(worker, wave->resolver, file, NULL, NULL);
    else
        offer_object(worker, wave->resolver, file);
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
            names += file ? offered_end(file) - file->elf.first_global + file->elf.group_count : 0;
        }
        reserve_symbols(worker, &link->table, names);
        parallel_for(worker, count, names * 60 + (uint64_t)count * 300, offer_file, wave);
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
