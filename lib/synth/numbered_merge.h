/* Merging in a session's later links, where the lexicon has numbered the pieces. */
#pragma once

#include "model/layout.h"

/* Places the pieces of the layout's merged sections. Returns false, having done nothing, if they get no
 * numbers. */
bool merge_by_numbers(struct worker *worker, const struct layout *layout);
