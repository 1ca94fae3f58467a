/* A digest is a note of a debug section's relocations, sorted by kind and checked once. It is less than half
 * their size, and names strings by their pieces, so a session's later links apply it faster. */
#pragma once

#include "reloc/form.h"

enum {
    LEAST_DIGESTED = 32
};

/* Applies the site's relocations, which are those of a section that is not loaded. Returns false if the
 * caller must, as when there is no digest yet. */
bool apply_digest(struct worker *worker, const struct site *site, uint8_t *out);

/* Only relocations that are in order have one. */
bool has_digest(const struct layout *layout, const struct section *section);
