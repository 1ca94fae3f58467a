/* One layout of a link: its sections, what each symbol stands for, and where everything goes. */
#pragma once

#include "base/sort.h"
#include "model/link.h"

enum section_kind {
    SECTION_PLAIN,     /* Copied from `data`, then relocated. */
    SECTION_MERGED,    /* Strings or constants; it holds those pieces that no earlier section does. */
    SECTION_FRAMES,    /* .eh_frame; it holds the records of live code. */
    SECTION_SYNTHETIC, /* Made by the linker. */
    SECTION_COMMON,    /* The room for one common symbol. */
    SECTION_ANCHOR,    /* Empty and never placed; its address and output are those of a linker symbol. */
};

enum section_state {
    SECTION_DEAD, /* Nothing has reached it. */
    SECTION_LIVE,
    SECTION_FOLDED,    /* It takes the address and output of an identical section. */
    SECTION_DISCARDED, /* Ruled out, so that reaching it is an error. */
};

/* A section's flags are ELF's low ones, SHF_WRITE to SHF_TLS, and these. */
enum section_flag {
    SECTION_ELF_FLAGS =
        SHF_WRITE | SHF_ALLOC | SHF_EXECINSTR | SHF_MERGE | SHF_STRINGS | SHF_LINK_ORDER | SHF_TLS,
    SECTION_SHUNS_FOLDED = 0x100, /* These two choose a debug section's tombstone. */
    SECTION_LISTS_RANGES = 0x200,
    SECTION_PACKED = SHF_COMPRESSED, /* Its data is still compressed. */
    SECTION_ZEROED = 0x1000,         /* SHT_NOBITS */
    SECTION_TYPED = 0x2000,          /* Neither SHT_PROGBITS nor SHT_NOBITS; ask section_type. */
    SECTION_LARGE = 0x4000,          /* It may lie beyond the reach of ordinary code. */
    SECTION_KEPT = 0x8000,           /* A root of liveness. */
};

/* A chunk of the output: an input section, or something of the linker's that is placed like one. Id zero is
 * none; it counts as live and lies at address zero. The sections of objects come first, in link order. */
struct section {
    const uint8_t *data;
    const struct elf_relocation *relocations;
    uint64_t size;    /* In the output. */
    uint64_t address; /* An output section that is not loaded starts at zero, so there this is an offset. */
    uint32_t relocation_count;
    uint32_t file;   /* An id; zero for the linker's own. */
    uint32_t index;  /* Of its header in that file. */
    uint32_t rule;   /* What match_rule said. */
    uint32_t output; /* An index into outputs; zero until it is placed, and for an absolute anchor. */
    uint32_t detail; /* Plain: its first frame record, plus one. Otherwise an index into the kind's table. */
    uint16_t flags;
    uint16_t entry_size; /* Of an object's section, as far as it fits; ask section_entry_size. */
    uint8_t kind;        /* enum section_kind */
    uint8_t alignment_shift;
    _Atomic uint8_t state; /* enum section_state */
    bool is_edited;        /* Bytes move within it, so offsets go through section_offset_address. */
};

_Static_assert(sizeof(struct section) == 64, "a section fills a cache line");

enum target_trait {
    TARGET_IMPORTED = 1 << 0, /* The dynamic linker chooses the definition. */
    TARGET_IFUNC = 1 << 1,
    TARGET_ABSOLUTE = 1 << 2, /* It does not move with the load address. An undefined weak symbol is zero. */
    TARGET_MISSING =
        1 << 3, /* A reference to it is an error: it is undefined, or its section was discarded. */
    TARGET_PIECEWISE = 1 << 4, /* A section symbol whose addend picks a piece of an edited section. */
    TARGET_WARNS = 1 << 5,     /* A .gnu.warning section names it. */
    TARGET_TLS = 1 << 6,
    TARGET_FAR = 1 << 7,
    TARGET_FUNCTION = 1 << 8,
    TARGET_UNDEFINED = 1 << 9,
    TARGET_SHARED = 1 << 10, /* A shared library defines it. */
    TARGET_EXPORTED = 1 << 11,
    TARGET_DEAD = 1 << 12, /* Its section is not in the output. Set with the final addresses, as is: */
    TARGET_FOLDED = 1 << 13,
};

enum target_need {
    NEED_GOT = 1 << 0,
    NEED_PLT = 1 << 1,
    NEED_CANONICAL_PLT = 1 << 2, /* Its PLT entry is its address. */
    NEED_COPY = 1 << 3,
    NEED_TLS_OFFSET = 1 << 4, /* A GOT slot for its offset from the thread pointer. */
    NEED_TLS_PAIR = 1 << 5,   /* Two for __tls_get_addr. */
    NEED_TLS_DESCRIPTOR = 1 << 6,
    NEED_DYNAMIC_SYMBOL = 1 << 7,
};

/* What a symbol stands for. Globals come first, under their symbol ids; then each file's locals. */
struct target {
    uint64_t value; /* Its offset in `section`, until has_final_addresses; then its address. */
    uint32_t section;
    uint16_t traits;
    _Atomic uint16_t needs;
};

_Static_assert(sizeof(struct target) == 16, "four targets fill a cache line");

/* A symbol that .symtab lists if its section is in the output. */
struct listed_symbol {
    uint32_t index; /* In its file; for the internal file, a symbol id. */
    uint32_t section;
    uint32_t name;   /* In its file's string table. */
    uint32_t length; /* Of its name; a local's is measured only once it is chosen. */
};

struct symbol_list {
    struct listed_symbol *symbols;
    uint32_t count;
};

/* The layout's side of a file. */
struct placed_file {
    const struct file *file;
    uint32_t *section_ids; /* For each section header; zero if it gives no section. */
    uint32_t first_section, section_count;
    uint32_t first_local;                /* The target of its symbol zero. */
    uint32_t first_global, symbol_count; /* These three are copied from the file for the hot loops. */
    const uint32_t *symbol_ids;
    VECTOR(struct frame_record) frames;
    struct dependent_link *dependents; /* For each of its sections, if any depends on another. */
    id_vector special_sections;        /* Its merged and frame sections. */
    id_vector roots;                   /* Its sections that are live whatever refers to them. */
    id_vector named_sections;          /* Those whose names __start_ and __stop_ symbols could spell. */
    id_vector warning_sections;        /* Header indices of its .gnu.warning sections. */
    id_vector root_symbols;
    struct symbol_list listed_locals, listed_globals; /* As .symtab would class them. */
    id_vector dropped_locals;      /* Its local symbols in macro tables that lost with their groups. */
    uint32_t features, needed_isa; /* From its property note. */
    bool wants_executable_stack;
    bool has_frame_terminator;
    uint64_t relocation_count; /* Of its loaded sections. */
};

/* Chains the sections that a section keeps alive without referring to them. Both are section ids. */
struct dependent_link {
    uint32_t first, next;
};

/* A library's warning to those who use one of its symbols. */
struct link_warning {
    uint32_t symbol, file;
    struct bytes text;
};

struct layout;
struct synthetic;

/* Writes one part of a synthetic section into zeroed memory. Parts are written in any order, and at once. */
typedef void part_writer(struct worker *worker, const struct layout *layout,
                         const struct synthetic *synthetic, uint32_t part, uint8_t *out);

struct synthetic {
    const char *name;
    uint32_t type;
    uint64_t flags, alignment, entry_size;
    part_writer *write; /* NULL to copy the section's data. */
    const void *context;
    uint32_t part_count;          /* Zero if it is written whole. */
    const uint64_t *part_offsets; /* One more than there are parts. */
    uint32_t linked_section;      /* The id of a section in the output section that sh_link names. */
    uint32_t info;                /* sh_info; with SHF_INFO_LINK, a section id like linked_section. */
};

/* From `offset` on, the gaps in an output section repeat `pattern`. */
struct fill {
    uint64_t offset;
    struct bytes pattern;
};

struct output_section {
    const char *name;
    uint32_t type;
    uint64_t flags, address, load_address, offset, size, alignment, entry_size;
    id_vector members; /* Section ids, by rising address. */
    VECTOR(struct fill) fills;
    uint32_t name_offset; /* In .shstrtab. */
};

/* The linker's own sections, by role. A role that the link does not need has section id zero. */
enum role {
    ROLE_INTERPRETER,
    ROLE_PROPERTY_NOTE,
    ROLE_BUILD_ID,
    ROLE_DYNAMIC,
    ROLE_DYNAMIC_SYMBOLS,
    ROLE_DYNAMIC_STRINGS,
    ROLE_GNU_HASH,
    ROLE_SYSV_HASH,
    ROLE_SYMBOL_VERSIONS,
    ROLE_VERSION_DEFINITIONS,
    ROLE_VERSION_NEEDS,
    ROLE_DYNAMIC_RELOCATIONS,
    ROLE_PACKED_RELOCATIONS,
    ROLE_PLT_RELOCATIONS,
    ROLE_GOT,
    ROLE_PLT,
    ROLE_PLT_GOT,
    ROLE_FRAME_INDEX,
    ROLE_START_STUB,
    ROLE_SYMBOLS,
    ROLE_STRINGS,
    ROLE_SECTION_NAMES,
    ROLE_ATTRIBUTES,
    ROLE_GDB_INDEX,
    ROLE_COUNT
};

struct layout {
    const struct link *link;
    const struct settings *settings;
    const struct xmle_order *xmle_order; /* Set, instead of all that follows, if the inputs are xmlo. */
    const struct arch *arch;

    struct placed_file *files; /* By file id. */
    VECTOR(struct section) sections;
    uint32_t first_anchor; /* That of linker symbol zero. */
    uint32_t first_common;
    VECTOR(struct synthetic) synthetics;
    uint32_t roles[ROLE_COUNT];
    keyed_vector folded; /* A folded section and its survivor. */
    struct target *targets;
    uint32_t first_local_target, target_count;
    id_vector root_symbols;      /* Exported or named by the user. */
    id_vector outside_symbols;   /* Those that objects refer to but do not define; in no repeatable order. */
    id_vector *bounded_sections; /* For each linker symbol, the sections that it is the start or stop of. */
    VECTOR(struct link_warning) warnings;
    uint64_t relocation_total;
    bool allows_text_relocations;
    bool packs_relocations;
    bool has_final_addresses;
    bool has_executable_stack;
    uint32_t features; /* The FEATURE_1_AND property. */
    uint32_t elf_flags;
    atomic_bool uses_gnu_symbols; /* Indirect functions or unique symbols. */
    uint64_t entry;               /* The program's own; entry_address may come before it. */
    VECTOR(struct elf_dynamic) arch_dynamic_entries;

    /* What the layout engine decides. An output's index is that of its section header, so zero is null. */
    struct engine *engine;
    VECTOR(struct output_section) outputs;
    VECTOR(struct elf_segment) segments;
    uint64_t header_address;  /* Where the ELF header is loaded, if it is. */
    uint64_t sections_offset; /* Of the section headers, which end the file. */
    uint64_t file_size;
    struct elf_segment tls; /* All zeros if there is none. */

    /* Tables that belong to one pass each. */
    struct scan *scan;
    struct merging *merging;
    struct framing *framing;
    struct slots *slots;
    struct fixups *fixups;
    struct dynamic_tables *dynamic;
    struct zoning *zoning;
    struct kept_relocations *kept_relocations; /* NULL unless the output keeps them. */
    void *arch_state;
};

static inline struct section *section_at(const struct layout *layout, uint32_t id)
{
    return &layout->sections.items[id];
}

static inline uint32_t section_id(const struct layout *layout, const struct section *section)
{
    return (uint32_t)(section - layout->sections.items);
}

static inline bool section_is_live(const struct section *section)
{
    return LOAD(section->state) == SECTION_LIVE;
}

static inline const struct file *section_file(const struct layout *layout, const struct section *section)
{
    return layout->files[section->file].file;
}

/* NULL if no note about the section would be kept. A thin archive's notebook does not cover its members. */
static inline struct notebook *section_notebook(const struct layout *layout, const struct section *section)
{
    const struct file *file = section_file(layout, section);
    return notebook_covers(file->input.notebook, file->elf.sections) ? file->input.notebook : NULL;
}

static inline uint64_t role_address(const struct layout *layout, enum role role)
{
    return section_at(layout, layout->roles[role])->address;
}

static inline uint64_t role_size(const struct layout *layout, enum role role)
{
    return section_at(layout, layout->roles[role])->size;
}

/* The target of a file's ELF symbol, whose index is below symbol_count. */
static inline uint32_t target_id(const struct placed_file *placed, uint32_t index)
{
    return index < placed->first_global ? placed->first_local + index
                                        : placed->symbol_ids[index - placed->first_global];
}

static inline uint16_t section_flags_of(uint32_t type, uint64_t flags)
{
    return (uint16_t)((flags & SECTION_ELF_FLAGS) | (type == SHT_NOBITS     ? SECTION_ZEROED
                                                     : type == SHT_PROGBITS ? 0
                                                                            : SECTION_TYPED));
}

/* `alignment` is zero or a power of two. */
static inline uint8_t alignment_shift_of(uint64_t alignment)
{
    return alignment ? (uint8_t)__builtin_ctzll(alignment) : 0;
}

/* The header of a section from an object; NULL for any other. */
const struct elf_section *section_header(const struct layout *layout, const struct section *section);

/* These answer for every kind of section. Common symbols lie in sections named "COMMON". */
const char *section_name(const struct layout *layout, const struct section *section);
uint32_t section_type(const struct layout *layout, const struct section *section);
uint64_t section_entry_size(const struct layout *layout, const struct section *section);

/* "file(member):(name)", for messages. */
const char *describe_section(struct worker *worker, const struct layout *layout,
                             const struct section *section);

/* Adds a live section of the linker's own, and returns its id. Pointers to sections and to synthetics do
 * not survive this. */
uint32_t add_synthetic(struct worker *worker, struct layout *layout, struct synthetic synthetic,
                       uint64_t size);

/* Likewise, for one whose contents are known and outlive the layout. */
uint32_t add_constant(struct worker *worker, struct layout *layout, struct synthetic synthetic,
                      const void *data, uint64_t size);

static inline struct synthetic *synthetic_at(const struct layout *layout, uint32_t section)
{
    return &layout->synthetics.items[section_at(layout, section)->detail];
}

/* The address of the byte that had `offset` in the section's input, however the section was edited. */
uint64_t section_offset_address(const struct layout *layout, const struct section *section, uint64_t offset);

/* .ctors and .dtors run backwards, so their words are reversed where they join .init_array and .fini_array.
 */
static inline bool section_is_reversed(const struct layout *layout, const struct section *section)
{
    uint32_t type = layout->outputs.items[section->output].type;
    if (LIKELY(type != SHT_INIT_ARRAY && type != SHT_FINI_ARRAY) || section->size <= 8 ||
        section->size % 8 != 0)
        return false;
    const char *name = section_name(layout, section);
    return starts_with(name, ".ctors") || starts_with(name, ".dtors");
}

/* The address of the pointer that had `offset` in the section's input. */
static inline uint64_t pointer_address(const struct layout *layout, const struct section *section,
                                       uint64_t offset)
{
    if (section->is_edited)
        return section_offset_address(layout, section, offset);
    return section->address + (section_is_reversed(layout, section) ? section->size - 8 - offset : offset);
}

/* A target's address as things stand. Usable while addresses are being assigned. */
uint64_t target_address(const struct layout *layout, const struct target *target);

/* Puts a section's relocations in order of offset, keeping the order of those at one place. */
void sort_relocations(struct worker *worker, struct section *section);

/* The file that a local target belongs to. */
const struct placed_file *local_target_file(const struct layout *layout, uint32_t id);

/* The ELF symbol behind a target; NULL for one of the linker's. */
const struct elf_symbol *target_entry(const struct layout *layout, uint32_t id);

/* A target's name, for messages; a section symbol has that of its section. */
const char *target_name(struct worker *worker, const struct layout *layout, uint32_t id);

/* The first output section of a name, or NULL. */
const struct output_section *find_output(const struct layout *layout, const char *name);
