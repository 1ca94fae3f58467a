/* What the first walk over relocations finds. That walk marks live sections and notes what they need, both
 * at once. */
#pragma once

#include "reloc/decide.h"

/* The places in one section that the dynamic linker must fix up. */
struct fixup_run {
    uint32_t section;
    uint32_t count;
    uint32_t counts[FIXUP_NONE];
    const uint32_t *sites; /* A relocation's index, times four, plus its enum fixup. */
};

struct problem {
    uint32_t section, relocation;
    uint32_t target;
    enum fault fault;
};

enum scan_finding {
    FOUND_GOT_BASE = 1 << 0,
    FOUND_TLS_MODULE = 1 << 1,
    FOUND_TEXT_RELOCATION = 1 << 2,
    FOUND_ABSOLUTE_CALL = 1 << 3, /* Noted only where it may need a thunk. */
};

/* One worker's share. */
struct scanner {
    struct worker *worker;
    const struct layout *layout;
    bool marks;
    unsigned findings;
    uint64_t *reached;       /* A bit for each section that this worker has queued. It stays in its cache. */
    const uint64_t *unusual; /* If it does not mark, a bit for each target that is so. Likewise small. */
    id_vector queue;         /* Sections that have been reached but not yet scanned. */
    uint32_t done;           /* But for this many at its start. */
    id_vector needy;         /* Targets that have needs; each is on one scanner's list. */
    id_vector sites;         /* Of the section in hand. */
    VECTOR(struct fixup_run) runs;
    VECTOR(struct problem) problems;
    char padding[64];
};

/* All shares together. */
struct scan {
    unsigned findings;
    id_vector needy;               /* In no repeatable order. */
    VECTOR(struct fixup_run) runs; /* By section, as are the problems. */
    VECTOR(struct problem) problems;
};

ALWAYS_INLINE void mark_section(struct scanner *scanner, uint32_t id)
{
    uint64_t *word = &scanner->reached[id / 64], bit = (uint64_t)1 << id % 64;
    if (*word & bit)
        return;
    *word |= bit;
    PUSH(scanner->worker, &scanner->queue, id);
}

ALWAYS_INLINE void add_needs(struct scanner *scanner, uint32_t id, uint16_t needs)
{
    if (SET_BITS(scanner->layout->targets[id].needs, needs) == 0)
        PUSH(scanner->worker, &scanner->needy, id);
}

void note_problem(struct scanner *scanner, const struct site *site, enum fault fault);

/* Reports the scan's problems, which are in order. */
void report_problems(struct worker *worker, const struct layout *layout);

/* For faults that show only when a relocation is applied. */
void report_fault(struct worker *worker, const struct site *site, enum fault fault);
void report_out_of_range(struct worker *worker, const struct site *site, const struct form *form,
                         uint64_t value);
void report_misaligned(struct worker *worker, const struct site *site, uint64_t value);
