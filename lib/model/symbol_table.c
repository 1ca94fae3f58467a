/* The global symbol table: open addressing, with slots claimed by compare-and-swap. */
#include "model/symbol_table.h"

#include "base/diagnostic.h"

enum {
    ID_BATCH = 64,
    SYMBOL_LIMIT = 1 << 30,
    VISIT_RUN = 1024
};

static uint32_t slot_hash(uint64_t slot)
{
    return (uint32_t)(slot >> 32);
}

static void grow_slots(struct worker *worker, struct symbol_table *table, uint64_t wanted)
{
    uint64_t count = 256;
    while (count < wanted)
        count *= 2;
    _Atomic uint64_t *slots = NEW_SHARED_ARRAY(worker, _Atomic uint64_t, count);
    uint32_t mask = (uint32_t)(count - 1);
    for (uint64_t old = 0; table->slots && old <= table->slot_mask; old++) {
        uint64_t slot = LOAD(table->slots[old]);
        if (!slot)
            continue;
        uint32_t index = slot_hash(slot) & mask;
        while (LOAD(slots[index]))
            index = (index + 1) & mask;
        STORE(slots[index], slot);
    }
    if (table->slots)
        give_back(worker, (void *)table->slots, ((size_t)table->slot_mask + 1) * sizeof *slots);
    table->slots = slots;
    table->slot_mask = mask;
}

void reserve_symbols(struct worker *worker, struct symbol_table *table, uint64_t more)
{
    uint64_t count = LOAD(table->count);
    uint64_t most = count + more + (uint64_t)ID_BATCH * worker_count(worker) + 1;
    if (most > SYMBOL_LIMIT)
        fail(worker, LNK_ERROR_LIMIT, "the link has more than %d global symbols", SYMBOL_LIMIT);
    if (most > table->capacity) {
        struct symbol *symbols = NEW_UNCLEARED_ARRAY(worker, struct symbol, most + most / 2);
        if (table->symbols)
            memcpy(symbols, table->symbols, count * sizeof *symbols);
        give_back(worker, table->symbols, table->capacity * sizeof *symbols);
        table->symbols = symbols;
        table->capacity = (uint32_t)(most + most / 2);
    }
    if (!table->batches) {
        table->batches = region_try_allocate(worker->region, WORKER_LIMIT * sizeof *table->batches);
        if (!table->batches)
            stop(worker, LNK_ERROR_MEMORY);
        table->symbols[0] = (struct symbol){.name = "", .claim = NO_CLAIM, .provider = NO_POSITION};
        STORE(table->count, 1);
    }
    /* Most of the names to come are usually there already. */
    if (most + most / 4 > table->slot_mask)
        grow_slots(worker, table, most + most / 2);
}

static bool symbol_has_name(const struct symbol *symbol, const char *name, size_t length)
{
    return symbol->length == length && memcmp(symbol->name, name, length) == 0;
}

static struct id_batch *refill_ids(const struct worker *worker, struct symbol_table *table)
{
    struct id_batch *ids = &table->batches[worker->index];
    if (UNLIKELY(ids->next == ids->end)) {
        ids->next = atomic_fetch_add_explicit(&table->count, ID_BATCH, memory_order_relaxed);
        ids->end = ids->next + ID_BATCH;
        populate_ahead(worker->region, &table->symbols[ids->next], ID_BATCH * sizeof *table->symbols,
                       &table->symbols[table->capacity]);
        for (uint32_t id = ids->next; id < ids->end; id++)
            table->symbols[id] =
                (struct symbol){.claim = NO_CLAIM, .provider = NO_POSITION, .group_owner = NO_POSITION};
    }
    return ids;
}

ALWAYS_INLINE uint32_t intern(struct worker *worker, struct symbol_table *table, const char *name,
                              struct name_key key)
{
    uint32_t length = key.length, hash = key.hash;
    for (uint32_t index = hash;; index++) {
        _Atomic uint64_t *place = &table->slots[index & table->slot_mask];
        uint64_t slot = atomic_load_explicit(place, memory_order_acquire);
        if (!slot) {
            struct id_batch *ids = refill_ids(worker, table);
            struct symbol *symbol = &table->symbols[ids->next];
            symbol->name = UNLIKELY(table->copies_names) ? copy_bytes(worker, name, length) : name;
            symbol->length = length;
            if (atomic_compare_exchange_strong(place, &slot, (uint64_t)hash << 32 | ids->next))
                return ids->next++;
            symbol->name = NULL;
        }
        if (slot_hash(slot) == hash && symbol_has_name(&table->symbols[(uint32_t)slot], name, length))
            return (uint32_t)slot;
    }
}

/* A lookup is three dependent loads: the slot, the symbol, its name. Adding to the batch started the first.
 */
ALWAYS_INLINE void prefetch_lookups(const struct symbol_table *table, struct name_batch *batch)
{
    for (uint32_t index = 0; index < batch->count; index++) {
        uint32_t hash = batch->keys[index].hash;
        uint64_t slot = atomic_load_explicit(&table->slots[hash & table->slot_mask], memory_order_acquire);
        batch->ids[index] = slot_hash(slot) == hash ? (uint32_t)slot : 0;
        __builtin_prefetch(&table->symbols[batch->ids[index]]);
        __builtin_prefetch(slot ? (const void *)batch : (const void *)&table->slots[hash & table->slot_mask],
                           1);
    }
    for (uint32_t index = 0; index < batch->count; index++)
        __builtin_prefetch(table->symbols[batch->ids[index]].name);
}

void intern_names(struct worker *worker, struct symbol_table *table, struct name_batch *batch)
{
    prefetch_lookups(table, batch);
    for (uint32_t index = 0; index < batch->count; index++)
        batch->ids[index] = intern(worker, table, batch->names[index], batch->keys[index]);
}

uint32_t intern_name(struct worker *worker, struct symbol_table *table, const char *name)
{
    return intern(worker, table, name, key_of_name(name, &(bool){0}));
}

uint32_t intern_symbol(struct worker *worker, struct link *link, const char *name)
{
    reserve_symbols(worker, &link->table, 1);
    return intern_name(worker, &link->table, name);
}

static uint32_t find(const struct symbol_table *table, const char *name, size_t length, uint32_t hash)
{
    for (uint32_t index = hash; table->slots; index++) {
        uint64_t slot = LOAD(table->slots[index & table->slot_mask]);
        if (!slot ||
            (slot_hash(slot) == hash && symbol_has_name(&table->symbols[(uint32_t)slot], name, length)))
            return (uint32_t)slot;
    }
    return 0;
}

void find_names(const struct symbol_table *table, struct name_batch *batch)
{
    prefetch_lookups(table, batch);
    for (uint32_t index = 0; index < batch->count; index++)
        batch->ids[index] =
            find(table, batch->names[index], batch->keys[index].length, batch->keys[index].hash);
}

uint32_t find_symbol_bytes(const struct link *link, const char *name, size_t length)
{
    return find(&link->table, name, length, (uint32_t)hash_bytes(name, length));
}

uint32_t find_symbol(const struct link *link, const char *name)
{
    return find_symbol_bytes(link, name, strlen(name));
}

struct symbol_visit {
    symbol_visitor *visit;
    void *context;
    uint32_t count;
};

static void visit_run(struct worker *worker, void *context, uint32_t run)
{
    const struct symbol_visit *visit = context;
    uint32_t first = run * VISIT_RUN;
    visit->visit(worker, visit->context, first, (uint32_t)min_u64(first + VISIT_RUN, visit->count));
}

void visit_symbols(struct worker *worker, const struct link *link, uint64_t cost, symbol_visitor *visit,
                   void *context)
{
    struct symbol_visit loop = {visit, context, LOAD(link->table.count)};
    parallel_for(worker, (loop.count + VISIT_RUN - 1) / VISIT_RUN, cost * loop.count, visit_run, &loop);
}
