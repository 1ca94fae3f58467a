/* The relocations that the output keeps: under emit-relocs, and in an object. */
#pragma once

#include "model/layout.h"

/* A local symbol that stands for an output section or, with a name, is the signature of a group. */
struct leading_symbol {
    uint32_t output;
    uint32_t length;
    const char *name;
};

/* A table's name is this, and then the name of its section. */
#define TABLE_PREFIX ".rela"

struct kept_relocations {
    VECTOR(struct leading_symbol) leading; /* They follow the null symbol. */
    uint32_t output_count;                 /* Of those that come before the tables. For each of them: */
    uint32_t *section_symbols;             /* its index in .symtab, */
    uint32_t *tables;                      /* and the index of its table, or zero. */
    /* For each target, its index in .symtab, or zero. A live local that has none takes that of its output
     * section. add_symbol_tables fills it. */
    uint32_t *symbol_indices;
    /* For each local target, whether a relocation names it. NULL if all locals stay anyway. */
    bool *is_named;
};
