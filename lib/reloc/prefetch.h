/* Prefetching for the walks over relocations, which otherwise spend most of their time waiting for memory.
 *
 * Reaching a relocation's target takes a chain of loads: the section, its relocations, the file's table of
 * symbol ids, the target. Sections are small, so the chain is started several sections ahead, a link at a
 * time.
 *
 * A function that only prefetches must be inlined, or the compiler takes it for one that does nothing. */
#pragma once

#include "model/arch.h"
#include "model/pieces.h"

enum {
    PREFETCH_STEP = 3,         /* Sections between two links of the chain. */
    RELOCATION_LOOKAHEAD = 24, /* The loops themselves look this far ahead within a section. */
};

ALWAYS_INLINE void prefetch_range(const void *start, uint64_t size, uint64_t most)
{
    for (uint64_t offset = 0; offset < min_u64(size + 32, most); offset += 64)
        __builtin_prefetch((const char *)start + offset);
}

ALWAYS_INLINE void prefetch_target(const struct layout *layout, const struct placed_file *placed,
                                   uint32_t symbol)
{
    if (symbol < placed->symbol_count)
        __builtin_prefetch(&layout->targets[target_id(placed, symbol)]);
}

enum section_use {
    USE_TO_MARK, /* Every target is read, and the instructions that may be relaxed. */
    USE_TO_SCAN, /* Likewise, but for the targets of distances. */
    USE_TO_COPY,
    USE_RELOCATIONS,
};

/* Call before working on the first of `count` sections. */
ALWAYS_INLINE void prefetch_sections(const struct layout *layout, const uint32_t *ids, size_t count,
                                     enum section_use use)
{
    if (count > (size_t)4 * PREFETCH_STEP)
        __builtin_prefetch(section_at(layout, ids[(size_t)4 * PREFETCH_STEP]));
    if (count > (size_t)3 * PREFETCH_STEP) {
        const struct section *section = section_at(layout, ids[(size_t)3 * PREFETCH_STEP]);
        if (section->relocation_count > 0)
            prefetch_range(section->relocations, section->relocation_count * sizeof *section->relocations,
                           1024);
        if (use == USE_TO_COPY && section->data)
            prefetch_range(section->data, section->size, 512);
        else if (use <= USE_TO_SCAN && section->kind == SECTION_PLAIN && section->detail != 0)
            __builtin_prefetch(&layout->files[section->file].frames.items[section->detail - 1]);
    }
    if (count > PREFETCH_STEP) {
        const struct section *section = section_at(layout, ids[PREFETCH_STEP]);
        const struct placed_file *placed = &layout->files[section->file];
        const struct elf_relocation *relocation = section->relocations;
        uint64_t peeked = use <= USE_TO_SCAN ? layout->arch->relaxed_types : 0;
        uint64_t skipped = use == USE_TO_SCAN ? layout->arch->distance_types : 0;
        for (uint64_t left = min_u64(section->relocation_count, RELOCATION_LOOKAHEAD); left > 0;
             left--, relocation++) {
            if (!(skipped >> relocation->type % 64 & 1))
                prefetch_target(layout, placed, relocation->symbol);
            if (peeked >> relocation->type % 64 & 1)
                __builtin_prefetch(section->data + relocation->offset % SECTION_SIZE_LIMIT);
        }
    }
}

/* Call before working on a relocation. */
ALWAYS_INLINE void prefetch_relocations(const struct layout *layout, const struct placed_file *placed,
                                        const struct elf_relocation *relocation,
                                        const struct elf_relocation *end)
{
    if (end - relocation > RELOCATION_LOOKAHEAD) {
        __builtin_prefetch((const char *)relocation + 1536);
        prefetch_target(layout, placed, relocation[RELOCATION_LOOKAHEAD].symbol);
    }
}

/* Call before working on a global symbol of a file, in a loop that wants only those that it defines. */
ALWAYS_INLINE void prefetch_definition(const struct layout *layout, const struct placed_file *placed,
                                       uint32_t index)
{
    const struct elf_symbol *symbols = placed->file->elf.symbols;
    uint32_t ahead = index + RELOCATION_LOOKAHEAD;
    __builtin_prefetch((const char *)&symbols[index] + 1536);
    if (ahead < placed->symbol_count && symbols[ahead].section != SHN_UNDEF) {
        __builtin_prefetch(symbol_at(layout->link, target_id(placed, ahead)));
        __builtin_prefetch(&layout->targets[target_id(placed, ahead)]);
    }
}
