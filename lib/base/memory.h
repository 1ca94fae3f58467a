/* Regions and vectors. Memory comes zeroed, lasts as long as its region, and never comes back NULL: when
 * there is none, the call stops with LNK_ERROR_MEMORY. */
#pragma once

#include "base/worker.h"

#include <string.h>

/* A region's first block. Touching new memory costs ten times as much in small pages as in huge ones, so
 * whatever holds a link starts large. */
enum region_size {
    REGION_SMALL = 2048,
    REGION_LARGE = 16 << 20
};

enum {
    HUGE_PAGE = 2 << 20
};

/* Has the system bring in up to a huge page of a region's memory. */
void populate_memory(struct region *region, void *start, size_t size);

/* For memory that is handed out in order, up to `end`. Threads that touch a new huge page together each clear
 * one, and all but one of those are thrown away. So whoever passes the middle of a page brings in the next.
 */
void populate_ahead(struct region *region, void *memory, size_t size, const void *end);

void runtime_init(struct runtime *runtime);
void runtime_release(struct runtime *runtime);

/* Gives back all that earlier links left for later ones, or only the lexicon. */
void empty_caches(struct runtime *runtime);
void drop_lexicon(struct runtime *runtime);

/* Single zeroed blocks, for what outlives every region. The result may be NULL. */
void *runtime_allocate(struct runtime *runtime, size_t size);
void runtime_free(struct runtime *runtime, void *block, size_t size);

/* Like runtime_allocate, for any worker of a call; never NULL. */
void *allocate_for_session(struct worker *worker, size_t size);

void region_init(struct region *region, struct runtime *runtime, enum region_size size);

/* Runs the cleanups, latest first, and frees the memory. */
void region_release(struct region *region);

/* How many bytes it has handed out. Not during a parallel loop. */
size_t region_used_size(const struct region *region);

/* Says that the worker's region is about to hold a whole link. */
void expect_large_allocations(struct worker *worker);

/* Makes the calling thread, and the parallel loops that it starts, allocate from `region`. Returns the
 * region that it used before. */
struct region *switch_region(struct worker *worker, struct region *region);

/* Returns `size` zeroed bytes, and has `run` called on them when the region is released. Ask before you
 * acquire a resource, then note the resource there. */
void *add_cleanup(struct worker *worker, struct region *region, void (*run)(void *state), size_t size);

/* Like allocate, from any region, and aligned to a cache line. The result may be NULL. */
void *region_try_allocate(struct region *region, size_t size);

void *allocate_slowly(struct worker *worker, size_t size);

/* Like allocate_array, for what is written before it is read: it need not be zero. */
__attribute__((returns_nonnull)) void *allocate_uncleared(struct worker *worker, size_t count,
                                                          size_t item_size);

/* Like allocate_array, but leaves the first `dirty_size` bytes for the caller to clear. */
__attribute__((returns_nonnull)) void *allocate_partly_cleared(struct worker *worker, size_t count,
                                                               size_t item_size, size_t *dirty_size);

/* The worker's own uncleared room, until it next asks for it. For building a list whose size is known only
 * afterwards, which keep_array then makes last. */
void *borrow_room(struct worker *worker, size_t count, size_t item_size);
void *keep_array(struct worker *worker, const void *items, size_t count, size_t item_size);

/* Lets the worker's region reuse one of its allocations, which spares touching new memory. */
void give_back(struct worker *worker, void *memory, size_t size);

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t min_u64(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t max_u64(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

/* The result is aligned to 8 bytes. */
static inline __attribute__((returns_nonnull)) void *allocate(struct worker *worker, size_t size)
{
    if (UNLIKELY(size >= (size_t)(worker->end - worker->next)))
        return allocate_slowly(worker, size);
    void *memory = worker->next;
    worker->next += align_up(size, 8);
    return memory;
}

static inline void *allocate_array(struct worker *worker, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        stop(worker, LNK_ERROR_MEMORY);
    return allocate(worker, size);
}

#define NEW(worker, type) ((type *)allocate(worker, sizeof(type)))
#define NEW_ARRAY(worker, type, count) ((type *)allocate_array(worker, count, sizeof(type)))
#define NEW_UNCLEARED_ARRAY(worker, type, count) ((type *)allocate_uncleared(worker, count, sizeof(type)))

/* A growable array; all zeros is an empty one. Growing moves the items. A copy whose capacity is set to its
 * count is a snapshot: either side can then grow without the other seeing it. */
#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

void *grow_vector(struct worker *worker, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                  size_t item_size);

/* Makes room for `more` items. */
#define RESERVE(worker, vector, more)                                                              \
    ((size_t)(vector)->count + (more) > (vector)->capacity                                         \
         ? (void)((vector)->items = (__typeof__((vector)->items))grow_vector(                      \
                      worker, (const void *)(vector)->items, (vector)->count, &(vector)->capacity, \
                      (size_t)(vector)->count + (more), sizeof(__typeof__(*(vector)->items))))     \
         : (void)0)

/* Appends an item, which may be a compound literal. */
#define PUSH(worker, vector, ...)                               \
    do {                                                        \
        __typeof__(*(vector)->items) pushed_item = __VA_ARGS__; \
        RESERVE(worker, vector, 1);                             \
        (vector)->items[(vector)->count++] = pushed_item;       \
    } while (0)

/* Appends the items of another vector. */
#define APPEND(worker, vector, other)                                                         \
    do {                                                                                      \
        RESERVE(worker, vector, (other)->count);                                              \
        if ((other)->count > 0)                                                               \
            memcpy((void *)((vector)->items + (vector)->count), (const void *)(other)->items, \
                   (other)->count * sizeof *(vector)->items);                                 \
        (vector)->count += (other)->count;                                                    \
    } while (0)

/* Gives back the room of a vector that nothing else points into, and empties it. */
#define DISCARD(worker, vector)                                                                   \
    do {                                                                                          \
        give_back(worker, (void *)(vector)->items, (vector)->capacity * sizeof *(vector)->items); \
        *(vector) = (__typeof__(*(vector))){0};                                                   \
    } while (0)

/* Points `item` at each item in turn. The vector must not grow meanwhile. */
#define FOR_EACH(item, vector)                                 \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

typedef VECTOR(uint32_t) id_vector;
typedef VECTOR(const char *) string_vector;
