/* The layout engine: follows the link's script, which is the default one unless the user gave another, to
 * put sections into output sections and those into memory and the file. Calls come in this order. */
#pragma once

#include "model/layout.h"

struct rule_match {
    uint32_t rule;
    bool is_kept;      /* By KEEP. */
    bool is_discarded; /* By /DISCARD/. */
};

/* Prepares layout->engine. */
void compile_rules(struct worker *worker, struct layout *layout);

/* Finds the first rule for a section. Any thread may ask. The linker's own sections belong to the internal
 * file. */
struct rule_match match_rule(const struct layout *layout, const struct file *file, const char *name,
                             uint64_t flags);

/* The same, but quicker, for the sections of objects as they are first read. */
struct rule_match match_input_rule(const struct worker *worker, const struct layout *layout,
                                   const struct file *file, const char *name, uint64_t flags);

/* Makes the output sections, in their final order, from the live sections that are not anchors; and sets
 * each section's `output`. A synthetic section that a script discards becomes SECTION_DISCARDED. */
void place_sections(struct worker *worker, struct layout *layout);

/* Adds an output section at the end for one synthetic section that is not loaded, whatever the script says.
 */
void append_output_section(struct worker *worker, struct layout *layout, uint32_t section);

/* Puts a new synthetic section, such as a run of thunks, right before or after one that has been placed. */
void place_section_beside(struct worker *worker, struct layout *layout, uint32_t section, uint32_t neighbour,
                          bool is_before);

/* Gives addresses to sections, folded sections, output sections and the script's symbols; makes the
 * segments; and assigns file offsets. Runs again whenever a size changes. Reports nothing that a later run
 * might cure. */
void assign_addresses(struct worker *worker, struct layout *layout);

/* After the last run: assertions, overflowing regions, overlaps, NOCROSSREFS, and the memory usage answer. */
void check_addresses(struct worker *worker, struct layout *layout);
