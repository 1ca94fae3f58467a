/* The symbol table. */
#pragma once

#include "model/layout.h"

/* Adds .symtab and the tables that go with it, unless they are stripped. Returns their section ids. */
id_vector add_symbol_tables(struct worker *worker, struct layout *layout);

/* A symbol as the output has it, but for its name. */
struct output_symbol {
    struct elf_symbol entry;
    uint32_t extended_index; /* Where entry.section is SHN_XINDEX. */
};

/* Describes a global symbol. Needs final addresses. */
struct output_symbol describe_global(const struct layout *layout, uint32_t id);

/* Sets a symbol's section and value from a target's. */
void locate_symbol(const struct layout *layout, struct output_symbol *symbol, const struct target *target,
                   uint64_t address);
