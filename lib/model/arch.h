/* What an architecture tells the rest of the linker. Its relocations are in reloc/form.h. */
#pragma once

#include "model/layout.h"

struct scanner;
struct veneer_rules;

/* The types of dynamic relocation. */
struct dynamic_types {
    uint32_t absolute, relative, indirect, got, plt, copy, tls_module, tls_offset, tls_pointer_offset,
        tls_descriptor;
};

struct plt_shape {
    uint32_t header_size, entry_size;
};

/* One PLT entry: it jumps through the slot, which at first leads back to the header. */
struct plt_entry {
    uint64_t address, slot_address, header_address;
    uint32_t index; /* Of its relocation. */
};

struct arch {
    uint16_t machine;
    const char *format_name; /* As OUTPUT_FORMAT spells it. */
    const char *multiarch;   /* Its folder under /usr/lib. */
    const char *interpreter;
    uint64_t image_base; /* Of a program at a fixed address. */
    uint64_t max_page_size, common_page_size;
    bool separates_code;       /* By default. */
    uint8_t code_filler;       /* For the gaps between functions. */
    uint32_t feature_property; /* The type of its FEATURE_1_AND property. */
    struct dynamic_types dynamic;
    int64_t
        variant_call_tag; /* Says that some PLT entry is for a function with its own calling convention. */
    bool sorts_code_relocations;        /* It needs those of code in order of offset. */
    bool groups_relocations;            /* Several may make up one value, even in debug sections. */
    const struct veneer_rules *veneers; /* NULL if calls reach far enough. */
    uint64_t relaxed_types;  /* A bit for each common type whose scan reads the instruction; a hint. */
    uint32_t distance_types; /* As in its struct machine. */
    uint32_t absolute_32;    /* The type that stores an unsigned 32-bit address, as DWARF does. */

    /* Thread-locals lie below the thread pointer, or else above it, after a control block. */
    bool tls_is_below;
    uint32_t tls_control_size;
    uint32_t tls_module_bias; /* What __tls_get_addr adds to an offset. */

    uint32_t got_reserved;     /* Slots at the start of .got; the first holds the address of .dynamic. */
    uint32_t plt_got_reserved; /* Likewise for .got.plt. */
    bool got_base_is_plt_got;  /* Where _GLOBAL_OFFSET_TABLE_ points. */

    struct plt_shape (*plt_shape)(const struct layout *layout);
    void (*write_plt_header)(const struct layout *layout, uint8_t *out, uint64_t address,
                             uint64_t slots_address);
    /* Returns what the slot holds before it is bound. */
    uint64_t (*write_plt_entry)(const struct layout *layout, uint8_t *out, const struct plt_entry *entry);

    /* The entry stub of a program that relocates itself. It applies the relative relocations, then the
     * indirect ones, and jumps to `entry` with the registers and stack that the kernel set up. */
    uint32_t start_stub_size;
    void (*write_start_stub)(uint8_t *out, uint64_t address, uint64_t relocations, uint64_t relocations_end,
                             uint64_t entry);

    /* The loops of reloc/loops.h, compiled for this architecture. Each takes a run of one section's
     * relocations. `bias` is added to their offsets, for records that have moved within the section. */
    void (*scan)(struct scanner *scanner, const struct section *section, uint32_t first, uint32_t count);
    void (*apply)(struct worker *worker, const struct layout *layout, const struct section *section,
                  uint8_t *out, uint32_t first, uint32_t count, int64_t bias);
    const char *(*relocation_name)(uint32_t type); /* NULL for an unknown one. */
    unsigned (*relocation_size)(uint32_t type);    /* Of its field, in bytes. */
    /* Whether a relocation of code only calls or jumps, and so does not take an address. */
    bool (*only_jumps)(const struct section *section, const struct elf_relocation *relocation);

    /* Optional. Runs once before placement: checks and merges flags and attributes, and the like. */
    void (*prepare)(struct worker *worker, struct layout *layout);
    /* Optional. Runs after each assignment of addresses; relaxes code, and returns whether any size
     * changed. */
    bool (*adjust)(struct worker *worker, struct layout *layout, unsigned round);
    /* For plain sections that relaxation or a detour edits: the new offset of a byte, and the new contents.
     */
    uint64_t (*edited_offset)(const struct layout *layout, const struct section *section, uint64_t offset);
    void (*write_edited)(struct worker *worker, const struct layout *layout, const struct section *section,
                         uint8_t *out);
};

/* NULL for a machine that we cannot link for. The list is in arch/. */
const struct arch *find_arch(uint16_t machine);
