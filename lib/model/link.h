/* One link's files and global symbols: what resolution makes, and later phases only read. */
#pragma once

#include "base/parallel.h"
#include "base/sort.h"
#include "format/elf.h"
#include "input/input.h"
#include "model/settings.h"

#define NO_POSITION UINT32_MAX
#define ALIGNMENT_LIMIT ((uint64_t)1 << 30)
#define SECTION_SIZE_LIMIT ((uint64_t)1 << 40)

/* An object, archive or shared library that the command line names, directly or through a script. */
struct link_input {
    struct input input;
    struct input_mode mode;
    bool was_searched; /* Found by -l, so a shared library with no soname is needed by its bare name. */
};

/* What lies at a position, whether or not it takes part. */
struct candidate {
    const struct link_input *source;
    const struct archive *archive; /* NULL if the input is itself the file. */
    uint64_t offset;
    uint32_t first_position;           /* Of the input that it is part of. */
    uint32_t first_entry, entry_count; /* Its own in the archive's index, if those are together. */
    const uint32_t
        *entry_ids; /* For all of that index; zero for a name with a version. NULL if it is not used. */
};

enum file_kind {
    FILE_INTERNAL, /* Stands for the linker and its command line. */
    FILE_OBJECT,
    FILE_SHARED,
};

/* A file that takes part. Every file that might has a position, which is its rank in link order: the
 * members of an archive have successive ones. Those that do take part also have a dense id. */
struct file {
    struct input input;
    struct elf_file elf;
    uint32_t position, id;
    uint8_t kind;       /* enum file_kind */
    bool is_needed;     /* A shared library that the output will list. */
    bool is_present;    /* One that will be loaded with it, listed or not. */
    bool hides_symbols; /* exclude-libs */
    bool has_commons;
    bool holds_ir;     /* Once it is loaded, `elf` is a stand-in with the symbols of the IR. */
    bool has_versions; /* Some symbol's name holds an @. */
    uint32_t wanted_symbol, wanted_by; /* For a member: which symbol, and whose position, pulled it in. */
    uint32_t looks_from;    /* One pass over the inputs would seek its references from this position on. */
    uint32_t *symbol_ids;   /* For each ELF symbol from first_global on. A library has only undefined ones. */
    uint8_t *dropped;       /* For each section, whether it lost with its COMDAT group. NULL if none did. */
    uint32_t dropped_count; /* Of those that hold content. */
    VECTOR(struct group) groups;
    struct shared_library *library;
    const struct link_input *source;
};

struct group {
    uint32_t signature; /* A symbol id. */
    uint32_t section;   /* The index of the SHT_GROUP section. */
};

/* A claim says who offers what for a symbol: rank, then position, then index in that file's symbol table.
 * The lowest wins, so precedence is one comparison, and threads agree by taking the minimum. The winning
 * claim is also a sort key that no other symbol has. */
enum rank {
    RANK_LINKER, /* Its index is into linker_symbols. */
    RANK_STRONG,
    RANK_COMMON,
    RANK_WEAK,
    RANK_SHARED,
    RANK_STRONG_REFERENCE,
    RANK_WEAK_REFERENCE,
    RANK_SHARED_REFERENCE,
    RANK_NONE = 15, /* Only named by an archive's index, or as a group's signature. */
};

#define NO_CLAIM UINT64_MAX
enum {
    POSITION_LIMIT = 1 << 28
};

static inline uint64_t make_claim(enum rank rank, uint32_t position, uint32_t index)
{
    return (uint64_t)rank << 60 | (uint64_t)position << 32 | index;
}

static inline enum rank claim_rank(uint64_t claim)
{
    return (enum rank)(claim >> 60);
}

static inline uint32_t claim_position(uint64_t claim)
{
    return (uint32_t)(claim >> 32) % POSITION_LIMIT;
}

static inline enum rank rank_of_entry(const struct elf_symbol *entry)
{
    /* Copies of a unique symbol are interchangeable, like weak ones. */
    uint8_t binding = elf_symbol_binding(entry);
    if (entry->section == SHN_UNDEF)
        return binding == STB_WEAK ? RANK_WEAK_REFERENCE : RANK_STRONG_REFERENCE;
    if (elf_is_common(entry))
        return RANK_COMMON;
    return binding == STB_WEAK || binding == STB_GNU_UNIQUE ? RANK_WEAK : RANK_STRONG;
}

enum symbol_flag {
    SYMBOL_WANTED = 1 << 0,     /* Some strong reference may pull in an archive member for it. */
    SYMBOL_REFERENCED = 1 << 1, /* An object or the command line refers to it, */
    SYMBOL_STRONGLY_REFERENCED = 1 << 2,
    SYMBOL_SEEN_BY_SHARED = 1 << 3, /* A shared library refers to it or defines it too. */
    SYMBOL_HIDDEN = 1 << 4,
    SYMBOL_PROTECTED = 1 << 5,
    SYMBOL_LOCALIZED = 1 << 6,  /* By a version script, or by exclude-libs under LTO. */
    SYMBOL_LISTED = 1 << 7,     /* By a dynamic list or export-dynamic-symbol. */
    SYMBOL_REDIRECTED = 1 << 8, /* By wrap. */
    SYMBOL_ROOT = 1 << 9,       /* Named by the command line or a script, so it stays live. */
    SYMBOL_CONTESTED = 1 << 10, /* More than one strong definition was offered. */
    SYMBOL_MAY_BE_UNDEFINED = 1 << 11,
    SYMBOL_WANTED_IN_ORDER = 1 << 12, /* One pass over the inputs would want it on reaching its provider. */
};

static inline uint16_t visibility_flags(unsigned visibility)
{
    return visibility == STV_DEFAULT ? 0 : visibility == STV_PROTECTED ? SYMBOL_PROTECTED : SYMBOL_HIDDEN;
}

/* A global symbol. Ids depend on timing, so nothing in the output may follow their order. Id zero is none. */
struct symbol {
    const char *name; /* In the file that named it first; "@@VERSION" may follow its `length` bytes. */
    _Atomic uint64_t claim;
    uint32_t length;
    _Atomic uint32_t provider;    /* The position of the first archive member that would define it. */
    _Atomic uint32_t group_owner; /* The position of the first file with a COMDAT group of this name. */
    _Atomic uint16_t flags;
    uint16_t version; /* Its entry for .gnu.version if the link defines it; zero for the default. */
};

_Static_assert(sizeof(struct symbol) == 32, "two symbols fill a cache line");

struct symbol_table {
    struct symbol *symbols;
    _Atomic uint64_t *slots; /* Half a hash and an id. */
    uint32_t slot_mask, capacity;
    bool copies_names;      /* Otherwise it borrows them. */
    _Atomic uint32_t count; /* Workers take ids in batches, so some below this have no name. */
    struct id_batch {
        _Alignas(64) uint32_t next;
        uint32_t end;
    } *batches;
};

enum linker_symbol_kind {
    LINKER_SYMBOL_SCRIPT,        /* The layout engine gives it its value. */
    LINKER_SYMBOL_SECTION_START, /* Of the sections named `section_name`. */
    LINKER_SYMBOL_SECTION_STOP,
    LINKER_SYMBOL_HEADER,
    LINKER_SYMBOL_GOT,
    LINKER_SYMBOL_DYNAMIC,
    LINKER_SYMBOL_FRAME_INDEX,
    LINKER_SYMBOL_TLS_BASE,
};

struct linker_symbol {
    uint32_t symbol;
    enum linker_symbol_kind kind;
    const char *section_name;
    bool is_absolute; /* It does not move with the load address. */
    uint32_t alias;   /* The symbol that it merely renames, whose type it takes; or zero. */
};

struct common_symbol {
    uint32_t symbol;
    uint64_t size, alignment;
    uint64_t claim;
};

/* What a shared library needs and nothing defines. */
struct unmet_reference {
    const struct file *library;
    const struct symbol *symbol;
};

struct version_definition {
    const char *name;
    string_vector parents;
};

struct link {
    struct settings settings;
    const struct arch *arch;
    struct script *script; /* All scripts as one, with the default layout unless one replaces it. */
    const struct script *module_layout; /* The default one, if a loader has parsed it already. */
    struct gathering *gathering;        /* The search and the opened files, for inputs that come late. */
    VECTOR(struct link_input) inputs;
    string_vector files_read;                /* Every path that the link depends on, scripts included. */
    const struct xmle_program *xmle_program; /* Set, instead of all that follows, if the inputs are xmlo. */

    struct file **positions; /* NULL where the file takes no part. Position zero is the internal file. */
    uint32_t position_count;
    VECTOR(struct candidate) candidates;
    VECTOR(struct file *) files;          /* By id, in link order. */
    VECTOR(struct file *) libraries;      /* The shared ones among them. */
    uint64_t symbol_total, section_total; /* Over all objects; for guessing what a loop costs. */

    struct symbol_table table;
    VECTOR(struct linker_symbol) linker_symbols;
    VECTOR(struct common_symbol) commons; /* By rising claim. */
    id_vector named_symbols; /* Those that the internal file refers to, by the index in its claims. */
    VECTOR(struct version_definition) versions; /* The first has index 2. */
    uint16_t default_version;
    VECTOR(struct unmet_reference) unmet_references;
    bool lacks_needed_library; /* One that a shared library lists was not found. */
    const char *entry;         /* A symbol or a number; NULL if the output needs none. */
    uint32_t entry_symbol;

    bool is_position_independent;
    bool is_dynamic;       /* It has a .dynamic section. */
    bool relocates_itself; /* It starts in our stub, which applies its relocations. */
    bool has_dynamic_list;
    const char *interpreter; /* Or NULL. */
};

/* Returns a symbol's id, or zero. */
uint32_t find_symbol(const struct link *link, const char *name);

static inline struct symbol *symbol_at(const struct link *link, uint32_t id)
{
    return &link->table.symbols[id];
}

static inline enum rank symbol_rank(const struct symbol *symbol)
{
    return claim_rank(LOAD(symbol->claim));
}

/* Whether the output itself defines it. */
static inline bool symbol_is_defined(const struct symbol *symbol)
{
    return symbol_rank(symbol) <= RANK_WEAK;
}

/* The entry of a symbol that a script defines, or NULL. */
static inline struct linker_symbol *find_script_symbol(const struct link *link, const char *name)
{
    const struct symbol *symbol = symbol_at(link, find_symbol(link, name));
    if (symbol_rank(symbol) != RANK_LINKER)
        return NULL;
    struct linker_symbol *own = &link->linker_symbols.items[(uint32_t)LOAD(symbol->claim)];
    return own->kind == LINKER_SYMBOL_SCRIPT ? own : NULL;
}

/* The file whose claim won. The symbol's rank must not be RANK_NONE. */
static inline struct file *symbol_file(const struct link *link, const struct symbol *symbol)
{
    return link->positions[claim_position(LOAD(symbol->claim))];
}

/* The ELF symbol whose claim won; NULL if it is the internal file's, or there is none. */
static inline const struct elf_symbol *symbol_entry(const struct link *link, const struct symbol *symbol)
{
    uint64_t claim = LOAD(symbol->claim);
    if (claim == NO_CLAIM || claim_position(claim) == 0)
        return NULL;
    return &link->positions[claim_position(claim)]->elf.symbols[(uint32_t)claim];
}

static inline uint32_t file_symbol_id(const struct file *file, uint32_t index)
{
    return file->symbol_ids[index - file->elf.first_global];
}

/* Whether the winning claim is that of this ELF symbol. Each global has one such owner, so a loop over the
 * files meets each once, in a repeatable order. */
static inline bool file_owns_symbol(const struct file *file, uint32_t index, const struct symbol *symbol)
{
    return LOAD(symbol->claim) << 4 == make_claim(RANK_LINKER, file->position, index) << 4;
}

static inline bool makes_shared_library(const struct link *link)
{
    return link->settings.output_kind == LNK_OUTPUT_SHARED_LIBRARY;
}

static inline bool makes_module(const struct link *link)
{
    return link->settings.output_kind == LNK_OUTPUT_MODULE;
}

static inline bool makes_object(const struct link *link)
{
    return link->settings.output_kind == LNK_OUTPUT_OBJECT;
}

static inline bool makes_program(const struct link *link)
{
    return link->settings.output_kind <= LNK_OUTPUT_EXECUTABLE;
}

/* Whether a symbol that the output defines is out of other modules' sight. */
static inline bool symbol_stays_local(const struct link *link, const struct symbol *symbol)
{
    return LOAD(symbol->flags) & (SYMBOL_HIDDEN | SYMBOL_LOCALIZED) ||
           symbol_file(link, symbol)->hides_symbols;
}

/* Whether .symtab lists it as a local. In an object, a hidden symbol must still be within reach of the next
 * link. */
static inline bool symbol_is_localized(const struct link *link, const struct symbol *symbol)
{
    return symbol_stays_local(link, symbol) && !makes_object(link);
}

/* What the output calls itself: its soname, or else its file's name. */
const char *module_name(const struct link *link);

/* Gives symbol ids a repeatable order. The values of the result are the ids. */
keyed_vector sort_by_claim(struct worker *worker, const struct link *link, id_vector ids);

/* Names the file at a position for a message, even if it takes no part. */
const char *describe_position(struct worker *worker, const struct link *link, uint32_t position);

/* For faults that noinhibit-exec turns into warnings. */
static inline lnk_severity recoverable_severity(const struct link *link)
{
    return link->settings.noinhibit_exec ? LNK_SEVERITY_WARNING : LNK_SEVERITY_ERROR;
}

/* The index in link->commons of a symbol of RANK_COMMON. */
uint32_t find_common(const struct link *link, const struct symbol *symbol);

/* The name with a zero after it. */
const char *symbol_name(struct worker *worker, const struct symbol *symbol);

/* A name as messages show it: demangled, unless the user said not to. */
const char *display_name(struct worker *worker, const struct link *link, const char *name);

/* "file", "file(member)" or "<linker>". */
static inline const char *describe_file(struct worker *worker, const struct file *file)
{
    return describe_input(worker, &file->input);
}
