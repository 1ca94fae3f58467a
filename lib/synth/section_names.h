/* .shstrtab, the names of the output sections. */
#pragma once

#include "model/layout.h"

/* Adds it, to be sized once it is the last output section. */
uint32_t add_section_names(struct worker *worker, struct layout *layout);
void size_section_names(struct worker *worker, struct layout *layout);
