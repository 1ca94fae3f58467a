/* The state that the passes of resolution share, and the passes. */
#pragma once

#include "base/name_map.h"
#include "base/sort.h"
#include "model/link.h"

struct resolver {
    struct link *link;
    VECTOR(struct file *) positions;
    uint32_t inputs_admitted, archives_followed;
    VECTOR(const struct archive *) indexed_archives;
    struct name_map seen_archives, sonames;
    id_vector pending;         /* The positions to load next. */
    keyed_vector redirections; /* What an undefined reference means under wrap. */
    atomic_bool has_contests;
    struct id_lists wanted; /* Symbols that have just become wanted, and that some member provides. */
    struct lto *lto;        /* NULL until a file holds IR. */
    bool is_repeat;         /* LTO is loading the link again. */
};

/* resolve.c: loads all files that take part, and defines the linker's symbols. */
void load_link(struct worker *worker, struct resolver *resolver);

/* admit.c: gives positions to the inputs that have none yet, queues those that always take part, and notes
 * what the others provide. */
void admit_inputs(struct worker *worker, struct resolver *resolver);

/* admit.c: in a large link, lets the archives' indexes leave memory. */
void forget_indexes(struct worker *worker, struct resolver *resolver);

/* load.c: opens the file at a position, as far as its ELF tables. Returns NULL for a member that is no
 * object. */
struct file *open_candidate(struct worker *worker, const struct resolver *resolver, uint32_t position);

/* load.c: loads the files that admission queued. */
void load_queued_files(struct worker *worker, struct resolver *resolver);

/* load.c: loads the members that define wanted symbols, until none is left. */
void extract_members(struct worker *worker, struct resolver *resolver);

/* load.c: loads one member for the sake of a symbol. Only within extract_members. */
void extract_member(struct worker *worker, struct resolver *resolver, uint32_t position, uint32_t symbol);

/* block_data.c: loads the members that give common symbols a value. Returns whether there were any. */
bool extract_block_data(struct worker *worker, struct resolver *resolver);

/* offer.c: puts in a file's claims. The symbol table must have room for as many names as it counts. */
uint64_t count_offered_names(const struct file *file);
void offer_file(struct worker *worker, struct resolver *resolver, struct file *file);

/* offer.c: makes the command line refer to a symbol, as a root. A strong reference can pull in a member. */
uint32_t refer_to_symbol(struct worker *worker, struct resolver *resolver, const char *name, bool is_strong);

/* dependencies.c: if symbols are missing, adds the libraries that the inputs record. Returns whether it did.
 */
bool add_dependent_libraries(struct worker *worker, struct resolver *resolver);

/* lto_modules.c: whether an object holds IR that a plugin might claim. */
bool elf_holds_ir(const struct elf_file *elf);

/* lto.c: returns what takes the place of a file that holds IR: an object with its symbols, its own machine
 * code, or NULL once it has been compiled. Not during a parallel loop. */
struct file *stand_in_for_ir(struct worker *worker, struct resolver *resolver, struct file *file);

/* lto.c: compiles the IR of a loaded link, and loads it again from `gathered`, its state before loading. */
struct resolver *compile_ir(struct worker *worker, struct resolver *resolver, const struct link *gathered);

/* conflicts.c: rules out the sections of a COMDAT group that an earlier file has too. */
void drop_group(struct worker *worker, struct file *file, const struct group *group);

/* conflicts.c: picks COMDAT groups, reports duplicate definitions and sizes common symbols. */
void settle_conflicts(struct worker *worker, struct resolver *resolver);

/* shared.c */
void admit_shared_library(struct worker *worker, struct resolver *resolver, struct file *file);
bool earlier_library_defines(const struct link *link, const struct symbol *symbol, uint32_t position);
void bind_strong_references(struct worker *worker, struct resolver *resolver);
void finish_shared_libraries(struct worker *worker, struct resolver *resolver);

/* linker_symbols.c */
void define_assigned_symbols(struct worker *worker, struct resolver *resolver);
void define_provided_symbols(struct worker *worker, struct resolver *resolver);

/* exports.c: applies version scripts, versioned names, dynamic lists and exclude-libs. */
void decide_exports(struct worker *worker, struct link *link);

/* Sets is_absolute for the symbols that scripts assign, once all symbols are defined. */
void find_absolute_symbols(struct worker *worker, struct link *link);
