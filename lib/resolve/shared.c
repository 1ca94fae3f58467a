/* Shared libraries: which references they satisfy, which of them the output needs, and what they need of it.
 * Their definitions are never interned; we ask their hash tables about the names that are left undefined. */
#include "resolve/resolver.h"

#include "base/file.h"
#include "format/shared_library.h"
#include "model/symbol_table.h"
#include "resolve/gather.h"

enum library_set {
    ALL_LIBRARIES,
    PRESENT_LIBRARIES,
    NEEDED_LIBRARIES
};

struct binding {
    struct link *link;
    atomic_bool *is_used; /* By file id. */
    atomic_bool has_failed;
    struct id_lists weak; /* The weak references that the walk passed. */
};

void admit_shared_library(struct worker *worker, struct resolver *resolver, struct file *file)
{
    struct link *link = resolver->link;
    struct shared_library *library = file->library;
    if (!library->soname)
        library->soname = file->source->was_searched ? path_leaf(file->input.name) : file->input.name;
    uint32_t first =
        name_map_intern(worker, &resolver->sonames, library->soname, strlen(library->soname), file->position);
    link->positions[first]->is_needed |= !file->source->mode.as_needed;
    if (first == file->position)
        PUSH(worker, &link->libraries, file);
    else
        link->positions[file->position] = NULL;
}

static bool is_in_set(const struct file *library, enum library_set set)
{
    return set == ALL_LIBRARIES || library->is_needed || (set == PRESENT_LIBRARIES && library->is_present);
}

/* The claim of the first library before `end` that defines a symbol, or NO_CLAIM. */
static uint64_t find_in_libraries(const struct link *link, const struct symbol *symbol, uint32_t end,
                                  enum library_set set)
{
    if (link->libraries.count == 0 || link->libraries.items[0]->position > end)
        return NO_CLAIM;
    struct wanted_name wanted = want_name(symbol->name, symbol->length);
    FOR_EACH (file, &link->libraries) {
        if ((*file)->position > end)
            break;
        uint32_t index = is_in_set(*file, set) ? find_shared_symbol((*file)->library, &wanted) : 0;
        if (index != 0)
            return make_claim(RANK_SHARED, (*file)->position, index);
    }
    return NO_CLAIM;
}

/* A reference of other than default visibility must be met within the output (gABI, "Symbol Visibility"). */
static bool may_import(const struct symbol *symbol)
{
    return !(LOAD(symbol->flags) & (SYMBOL_HIDDEN | SYMBOL_PROTECTED));
}

bool earlier_library_defines(const struct link *link, const struct symbol *symbol, uint32_t position)
{
    return may_import(symbol) && find_in_libraries(link, symbol, position, ALL_LIBRARIES) != NO_CLAIM;
}

static void bind_symbols(struct worker *worker, void *context, uint32_t first, uint32_t end)
{
    struct binding *binding = context;
    const struct link *link = binding->link;
    for (uint32_t id = first; id < end; id++) {
        struct symbol *symbol = symbol_at(link, id);
        enum rank rank = symbol_rank(symbol);
        if (rank == RANK_WEAK_REFERENCE && may_import(symbol))
            list_id(worker, &binding->weak, id);
        if (rank != RANK_STRONG_REFERENCE || !may_import(symbol))
            continue;
        uint64_t claim = find_in_libraries(link, symbol, NO_POSITION, ALL_LIBRARIES);
        if (claim == NO_CLAIM) {
            STORE(binding->has_failed, true);
            continue;
        }
        STORE(symbol->claim, claim);
        STORE(binding->is_used[link->positions[claim_position(claim)]->id], true);
    }
}

/* Binds the strong references that are still open, and returns whether all were met. Lists the weak ones, if
 * asked to. */
static bool bind_references(struct worker *worker, struct link *link, id_vector *weak)
{
    struct binding binding = {link, NEW_ARRAY(worker, atomic_bool, link->files.count)};
    visit_symbols(worker, link, 4, bind_symbols, &binding);
    FOR_EACH (file, &link->libraries)
        (*file)->is_needed |= LOAD(binding.is_used[(*file)->id]);
    if (weak)
        *weak = join_lists(worker, &binding.weak);
    return !LOAD(binding.has_failed);
}

void bind_strong_references(struct worker *worker, struct resolver *resolver)
{
    if (resolver->link->libraries.count > 0)
        bind_references(worker, resolver->link, NULL);
}

/* A weak reference does not make a library needed, and binds only to one that is. */
static void bind_weak_references(struct link *link, id_vector weak)
{
    FOR_EACH (id, &weak) {
        struct symbol *symbol = symbol_at(link, *id);
        uint64_t claim = find_in_libraries(link, symbol, NO_POSITION, NEEDED_LIBRARIES);
        if (claim != NO_CLAIM)
            STORE(symbol->claim, claim);
    }
}

static bool is_listed_by_needed_library(const struct link *link, const struct file *library)
{
    FOR_EACH (file, &link->libraries)
        FOR_EACH (name, &(*file)->library->needed)
            if ((*file)->is_needed && strings_equal(*name, library->library->soname))
                return true;
    return false;
}

/* The symbol that a library's strong, unversioned reference means; NULL for any other entry. */
static const struct symbol *open_reference(const struct link *link, const struct file *file, uint32_t index)
{
    const struct elf_symbol *entry = &file->elf.symbols[index];
    if (entry->section != SHN_UNDEF || elf_symbol_binding(entry) == STB_WEAK ||
        shared_symbol_version(file->library, index) > VER_NDX_GLOBAL)
        return NULL;
    return symbol_at(link, file_symbol_id(file, index));
}

static bool is_exportable(const struct symbol *symbol)
{
    return symbol_is_defined(symbol) && !(LOAD(symbol->flags) & SYMBOL_HIDDEN);
}

/* A library that satisfies a needed library's reference is needed too, unless one of those already lists it.
 * Returns whether every such reference was met. */
static bool bind_library_references(struct link *link, uint32_t named_count)
{
    bool is_complete = true;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH (file, &link->libraries) {
            for (uint32_t index = (*file)->elf.first_global;
                 (*file)->is_needed && index < (*file)->library->references_end; index++) {
                const struct symbol *symbol = open_reference(link, *file, index);
                if (!symbol || is_exportable(symbol))
                    continue;
                uint64_t claim = find_in_libraries(link, symbol, NO_POSITION, ALL_LIBRARIES);
                struct file *definer = claim == NO_CLAIM ? NULL : link->positions[claim_position(claim)];
                is_complete &= definer != NULL;
                if (definer && !definer->is_needed && definer->position < named_count &&
                    !is_listed_by_needed_library(link, definer))
                    has_grown = definer->is_needed = true;
            }
        }
    }
    return is_complete;
}

/* The library that another lists under this name, loaded if need be; NULL if it is nowhere. */
static struct file *load_listed_library(struct worker *worker, struct resolver *resolver,
                                        const struct file *needer, const char *name)
{
    struct link *link = resolver->link;
    uint32_t position = name_map_find(&resolver->sonames, name, strlen(name));
    if (position != NAME_ABSENT)
        return link->positions[position];
    struct link_input found = {.mode.as_needed = true, .was_searched = true};
    if (!find_needed_library(worker, link, &found.input, name, needer, needer->library->runpath)) {
        link->lacks_needed_library = true;
        return NULL;
    }
    PUSH(worker, &link->inputs, found);
    admit_inputs(worker, resolver);
    load_queued_files(worker, resolver);
    return link->positions[link->position_count - 1];
}

/* Loads what a set of libraries list as needed, and so on. Exactly those are then present. */
static void follow_needed_lists(struct worker *worker, struct resolver *resolver, enum library_set set)
{
    VECTOR(const struct file *) queue = {0};
    FOR_EACH (file, &resolver->link->libraries) {
        (*file)->is_present = is_in_set(*file, set);
        if ((*file)->is_present)
            PUSH(worker, &queue, *file);
    }
    for (uint32_t index = 0; index < queue.count; index++) {
        const struct file *needer = queue.items[index];
        FOR_EACH (name, &needer->library->needed) {
            struct file *listed = load_listed_library(worker, resolver, needer, *name);
            if (listed && !listed->is_present) {
                listed->is_present = true;
                PUSH(worker, &queue, listed);
            }
        }
    }
}

static void list_unmet_references(struct worker *worker, struct link *link)
{
    FOR_EACH (file, &link->libraries) {
        for (uint32_t index = (*file)->elf.first_global;
             (*file)->is_needed && index < (*file)->library->references_end; index++) {
            const struct symbol *symbol = open_reference(link, *file, index);
            if (!symbol || is_exportable(symbol) || LOAD(symbol->flags) & SYMBOL_MAY_BE_UNDEFINED ||
                find_in_libraries(link, symbol, NO_POSITION, ALL_LIBRARIES) != NO_CLAIM)
                continue;
            PUSH(worker, &link->unmet_references, (struct unmet_reference){*file, symbol});
        }
    }
}

static void probe_own_definitions(struct worker *worker, void *context, uint32_t first, uint32_t end)
{
    (void)worker;
    const struct link *link = context;
    for (struct symbol *symbol = symbol_at(link, first); symbol < symbol_at(link, end); symbol++)
        if (is_exportable(symbol) &&
            find_in_libraries(link, symbol, NO_POSITION, PRESENT_LIBRARIES) != NO_CLAIM)
            SET_BITS(symbol->flags, SYMBOL_SEEN_BY_SHARED);
}

struct library_runs {
    const struct link *link;
    keyed_vector runs; /* A library, and the first of some of its symbols. */
};

static void look_up_library_definitions(struct worker *worker, void *context, uint32_t run)
{
    (void)worker;
    const struct library_runs *runs = context;
    const struct link *link = runs->link;
    const struct file *file = link->libraries.items[runs->runs.items[run].key];
    uint32_t first = (uint32_t)runs->runs.items[run].value;
    struct name_batch batch;
    batch.count = 0;
    for (uint32_t index = first; index < min_u64(first + NAME_BATCH, file->elf.symbol_count); index++)
        __builtin_prefetch(elf_symbol_name(&file->elf, index));
    for (uint32_t index = first; index < min_u64(first + NAME_BATCH, file->elf.symbol_count); index++) {
        const char *name = elf_symbol_name(&file->elf, index);
        if (file->elf.symbols[index].section != SHN_UNDEF &&
            !(shared_symbol_version(file->library, index) & ELF_VERSION_HIDDEN))
            add_to_batch(&link->table, &batch, name, key_of_name(name, &(bool){0}));
    }
    find_names(&link->table, &batch);
    for (uint32_t at = 0; at < batch.count; at++)
        if (is_exportable(symbol_at(link, batch.ids[at])))
            SET_BITS(symbol_at(link, batch.ids[at])->flags, SYMBOL_SEEN_BY_SHARED);
}

static void look_up_all_definitions(struct worker *worker, const struct link *link, uint64_t count)
{
    struct library_runs runs = {link};
    RESERVE(worker, &runs.runs, count / NAME_BATCH + link->libraries.count);
    for (uint32_t library = 0; library < link->libraries.count; library++) {
        const struct file *file = link->libraries.items[library];
        for (uint32_t first = file->elf.first_global;
             is_in_set(file, PRESENT_LIBRARIES) && first < file->elf.symbol_count; first += NAME_BATCH)
            PUSH(worker, &runs.runs, (struct keyed){library, first});
    }
    parallel_for(worker, runs.runs.count, count * 30, look_up_library_definitions, &runs);
}

/* A program's definition replaces a library's, as its own malloc does, so it must be exported. The overlap
 * is found from whichever side is smaller. */
static void find_interposers(struct worker *worker, struct link *link)
{
    uint64_t theirs = 0;
    FOR_EACH (file, &link->libraries)
        theirs += is_in_set(*file, PRESENT_LIBRARIES) ? (*file)->elf.symbol_count : 0;
    if (link->symbol_total < theirs * 2)
        visit_symbols(worker, link, 30, probe_own_definitions, link);
    else
        look_up_all_definitions(worker, link, theirs);
}

void finish_shared_libraries(struct worker *worker, struct resolver *resolver)
{
    struct link *link = resolver->link;
    if (link->libraries.count == 0)
        return;
    bool is_program = !makes_shared_library(link);
    bool checks_libraries = choose(link->settings.report_undefined_in_shared, is_program);
    uint32_t named_count = link->position_count;
    bool follows_lists = is_program && !link->settings.no_dependent_libraries;
    /* A script's expressions, the members that they pull in and dropped COMDAT groups may all have added
     * references since bind_strong_references. */
    id_vector weak;
    bool is_complete = bind_references(worker, link, &weak) || !follows_lists;
    is_complete &= bind_library_references(link, named_count) || !checks_libraries;
    if (!is_complete) {
        follow_needed_lists(worker, resolver, ALL_LIBRARIES);
        if (follows_lists)
            bind_references(worker, link, &weak);
        if (checks_libraries)
            list_unmet_references(worker, link);
    }
    bind_weak_references(link, weak);
    /* A library that only another library lists may refer to the program's symbols too. */
    if (makes_program(link) && !link->settings.export_dynamic)
        follow_needed_lists(worker, resolver, NEEDED_LIBRARIES);
    if (is_program)
        find_interposers(worker, link);
}
