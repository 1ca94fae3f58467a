/* Walking the scan's runs of fixups. They are short and lie far apart, so each is fetched in steps ahead. */
#pragma once

#include "reloc/prefetch.h"
#include "reloc/scan.h"

enum {
    RUN_LOOKAHEAD = 4
};

static inline uint32_t run_count(const struct layout *layout, const struct fixup_run *run, enum fixup fixup)
{
    return run->counts[fixup] > 0 && section_is_live(section_at(layout, run->section)) ? run->counts[fixup]
                                                                                       : 0;
}

ALWAYS_INLINE void prefetch_run(const struct layout *layout, const struct fixup_run *run)
{
    __builtin_prefetch(section_at(layout, run->section));
    __builtin_prefetch(run->sites);
}

/* Fetches a run's first relocations or, once those are there, their targets. */
ALWAYS_INLINE void prefetch_sites(const struct layout *layout, const struct fixup_run *run,
                                  bool has_relocations)
{
    const struct section *section = section_at(layout, run->section);
    for (uint32_t at = 0; at < min_u64(run->count, RELOCATION_LOOKAHEAD); at++) {
        const struct elf_relocation *relocation = &section->relocations[run->sites[at] / 4];
        if (has_relocations)
            prefetch_target(layout, &layout->files[section->file], relocation->symbol);
        else
            __builtin_prefetch(relocation);
    }
}
