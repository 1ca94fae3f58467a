/* Interning of global names. Many workers may intern at once, into room that was reserved beforehand. */
#pragma once

#include "base/hash.h"
#include "model/link.h"

enum {
    NAME_BATCH = 32
};

/* All that the table needs to know of a name, but for comparing it. */
struct name_key {
    uint32_t length, hash;
};

/* Names to intern together, so that their cache misses overlap. */
struct name_batch {
    uint32_t count;
    const char *names[NAME_BATCH];
    struct name_key keys[NAME_BATCH];
    uint32_t ids[NAME_BATCH];
};

/* Makes room for `more` new symbols. Not during a parallel loop; it moves the symbols. */
void reserve_symbols(struct worker *worker, struct symbol_table *table, uint64_t more);

/* Fills in the batch's ids. */
void intern_names(struct worker *worker, struct symbol_table *table, struct name_batch *batch);

/* Likewise, but a name that is not there gets zero. */
void find_names(const struct symbol_table *table, struct name_batch *batch);

/* Interns one name, for which there is room; or first reserves that. */
uint32_t intern_name(struct worker *worker, struct symbol_table *table, const char *name);
uint32_t intern_symbol(struct worker *worker, struct link *link, const char *name);

/* Returns a symbol's id, or zero. */
uint32_t find_symbol_bytes(const struct link *link, const char *name, size_t length);

/* "name@@VERSION" is the default version of "name" and so the same symbol, while "name@VERSION" is another.
 * Sets `has_version` if the name has either suffix. */
static inline struct name_key key_of_name(const char *name, bool *has_version)
{
    const char *end = strchrnul(name, '@');
    if (UNLIKELY(*end)) {
        *has_version = true;
        end += end[1] != '@' ? strlen(end) : 0;
    }
    return (struct name_key){(uint32_t)(end - name), (uint32_t)hash_bytes(name, (size_t)(end - name))};
}

/* The batch must have room. */
static inline void add_to_batch(const struct symbol_table *table, struct name_batch *batch, const char *name,
                                struct name_key key)
{
    __builtin_prefetch(&table->slots[key.hash & table->slot_mask]);
    batch->names[batch->count] = name;
    batch->keys[batch->count++] = key;
}

/* A parallel loop over all ids, in runs. `cost` is for one symbol. */
typedef void symbol_visitor(struct worker *worker, void *context, uint32_t first, uint32_t end);
void visit_symbols(struct worker *worker, const struct link *link, uint64_t cost, symbol_visitor *visit,
                   void *context);
