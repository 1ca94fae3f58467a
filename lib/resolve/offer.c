/* Offering: a file interns its global names, and puts in its claim to each. Any number of files do so at
 * once. */
#include "resolve/resolver.h"

#include "base/diagnostic.h"
#include "format/shared_library.h"
#include "model/symbol_table.h"

enum {
    GUESS_LOOKAHEAD = 8
};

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

ALWAYS_INLINE void prefetch_name(const struct file *file, uint32_t index, bool only_references)
{
    __builtin_prefetch((const char *)&file->elf.symbols[index] + 1024);
    if (only_references && file->elf.symbols[index].section != SHN_UNDEF)
        return;
    const char *name = elf_symbol_name(&file->elf, index);
    __builtin_prefetch(name);
    __builtin_prefetch(name + 64);
    __builtin_prefetch(name + 128);
}

/* The note about a file's global names. */
struct global_names {
    bool has_version;
    bool follows_index; /* It is a member, and each guess is right. */
    struct name_key keys[];
};

static struct name_key read_name(struct worker *worker, const struct file *file, uint32_t index,
                                 bool *has_version)
{
    if (UNLIKELY(file->elf.symbols[index].name >= file->elf.symbol_names.size))
        fail_in_input(worker, &file->input, "the name of symbol %u lies outside the string table", index);
    return key_of_name(elf_symbol_name(&file->elf, index), has_version);
}

/* An archive's index nearly always lists a member's definitions in the order of its symbol table. So the id
 * of each can be guessed, and checking a guess costs less than a lookup. */
struct guesses {
    const uint32_t *ids;
    uint32_t count, next;
    bool are_right;
    uint32_t symbols_fetched, names_fetched;
};

static struct guesses guesses_for(const struct link *link, const struct file *file)
{
    const struct candidate *member = &link->candidates.items[file->position];
    return member->entry_ids ? (struct guesses){member->entry_ids + member->first_entry, member->entry_count}
                             : (struct guesses){0};
}

/* Once the file has its ids. */
static bool follows_index(const struct link *link, const struct file *file)
{
    struct guesses guesses = guesses_for(link, file);
    for (uint32_t index = file->elf.first_global; index < file->elf.symbol_count; index++) {
        if (file->elf.symbols[index].section == SHN_UNDEF)
            continue;
        if (guesses.next == guesses.count || guesses.ids[guesses.next] != file_symbol_id(file, index))
            return false;
        guesses.next++;
    }
    return true;
}

/* Returns the id of the next symbol that the file defines, or zero. */
ALWAYS_INLINE uint32_t guess_id(const struct link *link, struct guesses *guesses, const struct file *file,
                                uint32_t index)
{
    const struct elf_symbol *entry = &file->elf.symbols[index];
    if (guesses->next == guesses->count || entry->section == SHN_UNDEF)
        return 0;
    while (guesses->symbols_fetched < min_u64(guesses->count, guesses->next + 2 * GUESS_LOOKAHEAD))
        __builtin_prefetch(symbol_at(link, guesses->ids[guesses->symbols_fetched++]));
    if (guesses->are_right)
        return guesses->ids[guesses->next++];
    while (guesses->names_fetched < min_u64(guesses->count, guesses->next + GUESS_LOOKAHEAD)) {
        const char *name = symbol_at(link, guesses->ids[guesses->names_fetched++])->name;
        __builtin_prefetch(name);
        __builtin_prefetch(name + 64);
    }
    uint32_t id = guesses->ids[guesses->next++];
    const struct symbol *symbol = symbol_at(link, id);
    const char *name = elf_symbol_name(&file->elf, index);
    bool is_right = (uint64_t)entry->name + symbol->length < file->elf.symbol_names.size &&
                    name[symbol->length] == '\0' && memcmp(name, symbol->name, symbol->length) == 0;
    return is_right ? id : 0;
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
                          const struct global_names *known, struct name_key *noted)
{
    uint32_t first = file->elf.first_global, end = offered_end(file);
    struct guesses guesses = noted ? (struct guesses){0} : guesses_for(resolver->link, file);
    guesses.are_right = known && known->follows_index && guesses.count > 0;
    bool has_version = false;
    for (uint32_t index = first; index < min_u64(end, first + NAME_BATCH); index++)
        prefetch_name(file, index, guesses.are_right);
    for (uint32_t index = first; index < end;) {
        struct name_batch batch;
        uint32_t indices[NAME_BATCH];
        for (batch.count = 0; index < end && batch.count < NAME_BATCH; index++) {
            if (file->library && file->elf.symbols[index].section != SHN_UNDEF)
                continue;
            if (index + NAME_BATCH < end)
                prefetch_name(file, index + NAME_BATCH, guesses.are_right);
            uint32_t id = guess_id(resolver->link, &guesses, file, index);
            if (id != 0) {
                offer_symbol(worker, resolver, file, index, id);
                continue;
            }
            struct name_key key =
                known ? known->keys[index - first] : read_name(worker, file, index, &has_version);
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
        file->has_versions =
            offer_globals(worker, resolver, file, known, NULL) || (known && known->has_version);
    } else {
        size_t size = sizeof *known + (file->elf.symbol_count - file->elf.first_global) * sizeof *known->keys;
        struct global_names *noted = borrow_room(worker, size, 1);
        file->has_versions = noted->has_version = offer_globals(worker, resolver, file, NULL, noted->keys);
        noted->follows_index = follows_index(resolver->link, file);
        keep_note(worker, notebook, NOTE_GLOBAL_NAMES, subject, noted, size);
    }
    offer_groups(worker, resolver->link, file);
}

uint64_t count_offered_names(const struct file *file)
{
    return (uint64_t)offered_end(file) - file->elf.first_global + file->elf.group_count;
}

void offer_file(struct worker *worker, struct resolver *resolver, struct file *file)
{
    file->symbol_ids = NEW_ARRAY(worker, uint32_t, offered_end(file) - file->elf.first_global);
    if (file->library)
        offer_globals(worker, resolver, file, NULL, NULL);
    else
        offer_object(worker, resolver, file);
}
