/* Parallel loops. Threads start when a loop first has enough work for them, and end with the call. */
#pragma once

#include "base/memory.h"

typedef void loop_body(struct worker *worker, void *context, uint32_t index);

/* Runs `body` for each index below `count`, and returns when all are done. `cost` is a rough guess at the
 * nanoseconds that one thread would need for all of them. Loops do not nest.
 *
 * An item that fails fatally does not keep the others from running, so the diagnostics are the same at any
 * thread count; the loop then stops the call. Errors that were only reported do not stop it. */
void parallel_for(struct worker *worker, uint32_t count, uint64_t cost, loop_body *body, void *context);

/* Like allocate_array, for what all workers are about to fill. They share the work of clearing it,
 * and of bringing in the pages of the first `used` items. Not within a loop. */
void *allocate_shared(struct worker *worker, size_t count, size_t used, size_t item_size);

#define NEW_SHARED_ARRAY(worker, type, count) ((type *)allocate_shared(worker, count, count, sizeof(type)))

/* Moves a vector into such an array, with room for `more` items, of which `likely` will be used. */
#define RESERVE_SHARED(worker, vector, more, likely)                                                         \
    do {                                                                                                     \
        __typeof__(*(vector)) old = *(vector);                                                               \
        (vector)->capacity = (uint32_t)min_u64((uint64_t)old.count + (more), UINT32_MAX);                    \
        (vector)->items =                                                                                    \
            allocate_shared(worker, (vector)->capacity,                                                      \
                            min_u64((uint64_t)old.count + (likely), (vector)->capacity), sizeof *old.items); \
        (vector)->count = 0;                                                                                 \
        APPEND(worker, vector, &old);                                                                        \
    } while (0)

/* One more than the largest worker index that the call's loops can use. */
unsigned worker_count(struct worker *worker);

/* A list that all workers add to at once. All zeros is empty. */
struct id_lists {
    struct {
        id_vector ids;
        char padding[48];
    } of[WORKER_LIMIT];
};

static inline void list_id(struct worker *worker, struct id_lists *lists, uint32_t id)
{
    PUSH(worker, &lists->of[worker->index].ids, id);
}

/* Empties the lists into one, whose order depends on timing. */
id_vector join_lists(struct worker *worker, struct id_lists *lists);

/* Locks a mutex that is held for less time than a sleep and a wake-up would take. */
void lock_eagerly(pthread_mutex_t *mutex);

/* Has another thread run `chore`, which cannot fail, while the call goes on; it is done when the call ends.
 * If there can be no such thread, or loops have started already, this one runs it. */
void run_aside(struct worker *worker, void (*chore)(void *payload), void *payload);

/* Whether the call has threads of its own. */
bool has_threads(const struct worker *worker);

/* Tells the call's threads to end, so that they do while it finishes. Later loops are not shared. */
void release_threads(struct call *call);

/* Waits for the call's threads to end. */
void dismiss_team(struct call *call);

/* Lowers a shared value to `value`. The smallest offer wins whatever the timing, which is how threads agree
 * on "the first in link order". Returns what it held before. */
static inline uint32_t atomic_min_u32(_Atomic uint32_t *shared, uint32_t value)
{
    uint32_t held = atomic_load_explicit(shared, memory_order_relaxed);
    while (value < held && !atomic_compare_exchange_weak_explicit(shared, &held, value, memory_order_relaxed,
                                                                  memory_order_relaxed))
        ;
    return held;
}

static inline uint64_t atomic_min_u64(_Atomic uint64_t *shared, uint64_t value)
{
    uint64_t held = atomic_load_explicit(shared, memory_order_relaxed);
    while (value < held && !atomic_compare_exchange_weak_explicit(shared, &held, value, memory_order_relaxed,
                                                                  memory_order_relaxed))
        ;
    return held;
}

/* Plain reads and writes of shared fields. The end of a loop is what orders them. */
#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* Sets bits in a shared field, leaving its cache line clean if they are set already. Gives the old value. */
#define SET_BITS(field, bits)                       \
    ((LOAD(field) & (bits)) == (bits) ? LOAD(field) \
                                      : atomic_fetch_or_explicit(&(field), bits, memory_order_relaxed))
