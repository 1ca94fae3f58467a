/* Regions take blocks from the system or the host, and workers take slices of the blocks. */
#include "base/memory.h"

#include "base/large_pages.h"
#include "base/mapped_files.h"
#include "base/old_output.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    FIRST_SLICE_SIZE = 512,
    SLICE_SIZE = 32 << 10,
    GARBAGE = 0xa5,
    SMALLEST_MAPPED_BLOCK = 512 << 10,
    LARGEST_SHARED_BLOCK = 64 << 20,
    DEFAULT_CACHE_LIMIT = 512 << 20,
    FAIR_TIME_FOR_HUGE_PAGE = 1500000, /* In nanoseconds; twice what small pages take. */
};

#define LARGEST_ALLOCATION ((size_t)1 << 46)

struct block {
    struct block *next;
    void *base; /* As the system or the host gave it. */
    size_t base_size;
    bool is_mapped, wants_huge_pages;
    char *free, *end;
    char *untouched; /* From here on the memory is known to be zero. */
};

/* It lies in the memory that it describes. */
struct gap {
    struct gap *next;
    size_t size;
};

struct cleanup {
    struct cleanup *next;
    void (*run)(void *state);
    max_align_t state[];
};

static char *align_pointer(char *pointer, size_t alignment)
{
    return pointer + (-(uintptr_t)pointer & (alignment - 1));
}

static void *take_from_host(struct runtime *runtime, size_t size)
{
    return runtime->allocate ? runtime->allocate(runtime->allocator_payload, size) : malloc(size);
}

void *runtime_allocate(struct runtime *runtime, size_t size)
{
    void *block = take_from_host(runtime, size);
    return block ? memset(block, 0, size) : NULL;
}

void *allocate_for_session(struct worker *worker, size_t size)
{
    struct runtime *runtime = worker->call->runtime;
    pthread_mutex_lock(&runtime->memory_lock);
    void *block = runtime_allocate(runtime, size);
    pthread_mutex_unlock(&runtime->memory_lock);
    if (!block)
        stop(worker, LNK_ERROR_MEMORY);
    return block;
}

void runtime_free(struct runtime *runtime, void *block, size_t size)
{
    if (runtime->release)
        runtime->release(runtime->allocator_payload, block, size);
    else
        free(block);
}

static char *first_byte(struct block *block)
{
    return align_pointer((char *)(block + 1), CACHE_LINE);
}

static bool large_pages_are_slow(const struct runtime *runtime)
{
    return atomic_load(&runtime->memory_gauge.steps_down) > 0;
}

static struct block *map_block(struct runtime *runtime, size_t size)
{
    size_t base_size = align_up(size, HUGE_PAGE) + HUGE_PAGE;
    char *base = mmap(NULL, base_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return NULL;
    bool wants_huge_pages = !large_pages_are_slow(runtime);
    if (wants_huge_pages)
        madvise(base, base_size, MADV_HUGEPAGE);
    struct block *block = (struct block *)align_pointer(base, HUGE_PAGE);
    uint64_t started = start_page_timer();
    *block = (struct block){.base = base, .base_size = base_size, .is_mapped = true, wants_huge_pages};
    block->end = (char *)block + align_up(size, HUGE_PAGE);
    block->untouched = first_byte(block);
    stop_page_timer(&runtime->memory_gauge, started, FAIR_TIME_FOR_HUGE_PAGE);
    return block;
}

static struct block *new_block(struct runtime *runtime, size_t room)
{
    for (struct block **link = &runtime->spare_blocks; *link && room >= SMALLEST_MAPPED_BLOCK;
         link = &(*link)->next) {
        struct block *block = *link;
        if ((size_t)(block->end - first_byte(block)) >= room) {
            *link = block->next;
            return block;
        }
    }
    size_t size = room + sizeof(struct block) + CACHE_LINE;
    if (!runtime->allocate && room >= SMALLEST_MAPPED_BLOCK)
        return map_block(runtime, size);
    struct block *block = take_from_host(runtime, size);
    if (block) {
        char *end = (char *)block + size;
        *block = (struct block){.base = block, .base_size = size, .end = end, .untouched = end};
    }
    return block;
}

static void free_block(struct runtime *runtime, struct block *block)
{
    if (block->is_mapped)
        munmap(block->base, block->base_size);
    else
        runtime_free(runtime, block->base, block->base_size);
}

/* Returns a block of the region with `size` bytes free. The region's first block is the one in use. */
static struct block *find_room(struct region *region, size_t size)
{
    struct block *current = region->blocks;
    if (current && (size_t)(current->end - current->free) >= size)
        return current;
    bool is_dedicated = current && size > region->next_block_size / 2;
    struct block *block =
        new_block(region->runtime, max_u64(size, is_dedicated ? 0 : region->next_block_size));
    if (!block)
        return NULL;
    block->free = first_byte(block);
    struct block **link = is_dedicated ? &current->next : &region->blocks;
    block->next = *link;
    *link = block;
    region->next_block_size = min_u64(region->next_block_size * 4, LARGEST_SHARED_BLOCK);
    return block;
}

/* With the memory lock held. */
static void give_up_slow_pages(struct region *region)
{
    for (struct block *block = region->blocks; block && large_pages_are_slow(region->runtime);
         block = block->next) {
        if (block->wants_huge_pages)
            madvise(block->base, block->base_size, MADV_NOHUGEPAGE);
        block->wants_huge_pages = false;
    }
}

void populate_memory(struct region *region, void *start, size_t size)
{
    struct runtime *runtime = region->runtime;
    pthread_mutex_lock(&runtime->memory_lock);
    give_up_slow_pages(region);
    pthread_mutex_unlock(&runtime->memory_lock);
    uint64_t started = start_page_timer();
    size_t lead = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - lead, lead + size, MADV_POPULATE_WRITE);
    stop_page_timer(&runtime->memory_gauge, started, FAIR_TIME_FOR_HUGE_PAGE);
}

void populate_ahead(struct region *region, void *memory, size_t size, const void *end)
{
    char *middle = align_pointer((char *)memory + HUGE_PAGE / 2, HUGE_PAGE) - HUGE_PAGE / 2;
    char *next = middle + HUGE_PAGE / 2;
    if (size < HUGE_PAGE && middle < (char *)memory + size && next < (const char *)end)
        populate_memory(region, next, min_u64(HUGE_PAGE, (size_t)((const char *)end - next)));
}

/* The memory ends where its block does, so a sanitizer sees an overrun. The host aligns to a cache line. */
static void *allocate_in_isolation(struct region *region, size_t size)
{
    pthread_mutex_lock(&region->runtime->memory_lock);
    struct block *block = runtime_allocate(region->runtime, CACHE_LINE + size);
    if (block) {
        *block = (struct block){region->blocks, block, CACHE_LINE + size};
        region->blocks = block;
    }
    pthread_mutex_unlock(&region->runtime->memory_lock);
    return block ? first_byte(block) : NULL;
}

/* Takes the end of the first gap that is large enough. */
static char *take_from_gap(struct region *region, size_t size)
{
    for (struct gap **link = &region->gaps; *link; link = &(*link)->next) {
        struct gap *gap = *link;
        if (gap->size < size)
            continue;
        gap->size -= size;
        if (gap->size < SLICE_SIZE)
            *link = gap->next;
        return (char *)gap + gap->size;
    }
    return NULL;
}

/* Sets `dirty` to how many of the first bytes may not be zero. */
static char *take_from_region(struct region *region, size_t size, size_t *dirty)
{
    *dirty = size = align_up(size, CACHE_LINE);
    const char *new_pages_end = NULL;
    pthread_mutex_lock(&region->runtime->memory_lock);
    char *memory = take_from_gap(region, size);
    struct block *block = memory ? NULL : find_room(region, size);
    if (block) {
        if (block->wants_huge_pages)
            give_up_slow_pages(region);
        memory = block->free;
        block->free += size;
        if (block->is_mapped && block->free > block->untouched &&
            (block->next || memory - (char *)block > HUGE_PAGE))
            new_pages_end = block->end;
        *dirty = block->untouched > memory ? min_u64(size, (size_t)(block->untouched - memory)) : 0;
    }
    pthread_mutex_unlock(&region->runtime->memory_lock);
    if (new_pages_end)
        populate_ahead(region, memory, size, new_pages_end);
    return memory;
}

void *region_try_allocate(struct region *region, size_t size)
{
    if (size > LARGEST_ALLOCATION)
        return NULL;
    if (region->runtime->isolates_allocations)
        return allocate_in_isolation(region, size);
    size_t dirty;
    char *memory = take_from_region(region, size, &dirty);
    return memory ? memset(memory, 0, dirty) : NULL;
}

void *allocate_partly_cleared(struct worker *worker, size_t count, size_t item_size, size_t *dirty_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > LARGEST_ALLOCATION)
        stop(worker, LNK_ERROR_MEMORY);
    if (worker->region->runtime->isolates_allocations) {
        *dirty_size = size;
        return memset(allocate(worker, size), GARBAGE, size);
    }
    *dirty_size = 0;
    if (size <= SLICE_SIZE / 8)
        return allocate(worker, size);
    void *memory = take_from_region(worker->region, size, dirty_size);
    if (!memory)
        stop(worker, LNK_ERROR_MEMORY);
    return memory;
}

void *allocate_uncleared(struct worker *worker, size_t count, size_t item_size)
{
    return allocate_partly_cleared(worker, count, item_size, &(size_t){0});
}

/* Anything larger than a slice is aligned to a cache line, and padded to one. */
void give_back(struct worker *worker, void *memory, size_t size)
{
    struct region *region = worker->region;
    if (region->runtime->isolates_allocations && size > 0)
        memset(memory, GARBAGE, size);
    if (region->runtime->isolates_allocations || size <= SLICE_SIZE)
        return;
    struct gap *gap = memory;
    pthread_mutex_lock(&region->runtime->memory_lock);
    *gap = (struct gap){region->gaps, align_up(size, CACHE_LINE)};
    region->gaps = gap;
    pthread_mutex_unlock(&region->runtime->memory_lock);
}

void *borrow_room(struct worker *worker, size_t count, size_t item_size)
{
    if (!worker->room || count > worker->room_size / item_size) {
        give_back(worker, worker->room, worker->room_size);
        count = max_u64(count, worker->room_size / item_size * 2);
        worker->room_size = 0;
        worker->room = allocate_uncleared(worker, count, item_size);
        worker->room_size = count * item_size;
    }
    return worker->room;
}

void *keep_array(struct worker *worker, const void *items, size_t count, size_t item_size)
{
    return memcpy(allocate_uncleared(worker, count, item_size), items, count * item_size);
}

void *allocate_slowly(struct worker *worker, size_t size)
{
    /* Slices grow with use, so that a call that needs little takes little. */
    size_t slice = min_u64(SLICE_SIZE, align_up(FIRST_SLICE_SIZE + worker->taken / 8, CACHE_LINE));
    bool takes_slice = size <= slice / 4 && !worker->region->runtime->isolates_allocations;
    worker->taken += takes_slice ? slice : size;
    char *memory = region_try_allocate(worker->region, takes_slice ? slice : size);
    if (!memory)
        stop(worker, LNK_ERROR_MEMORY);
    if (takes_slice) {
        worker->next = memory + align_up(size, 8);
        worker->end = memory + slice;
    }
    return memory;
}

void *grow_vector(struct worker *worker, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                  size_t item_size)
{
    if (wanted > UINT32_MAX)
        stop(worker, LNK_ERROR_LIMIT);
    size_t grown = min_u64(max_u64(max_u64(wanted, 4), (size_t)*capacity * 2), UINT32_MAX);
    void *moved = allocate_array(worker, grown, item_size);
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}

void *add_cleanup(struct worker *worker, struct region *region, void (*run)(void *state), size_t size)
{
    struct cleanup *cleanup = region_try_allocate(region, sizeof *cleanup + size);
    if (!cleanup)
        stop(worker, LNK_ERROR_MEMORY);
    cleanup->run = run;
    pthread_mutex_lock(&region->runtime->memory_lock);
    cleanup->next = region->cleanups;
    region->cleanups = cleanup;
    pthread_mutex_unlock(&region->runtime->memory_lock);
    return cleanup->state;
}

void region_init(struct region *region, struct runtime *runtime, enum region_size size)
{
    *region = (struct region){.runtime = runtime, .next_block_size = size};
}

size_t region_used_size(const struct region *region)
{
    size_t size = 0;
    for (const struct block *block = region->blocks; block; block = block->next)
        size += block->free ? (size_t)(block->free - (const char *)block) : block->base_size;
    return size;
}

void expect_large_allocations(struct worker *worker)
{
    worker->region->next_block_size = max_u64(worker->region->next_block_size, REGION_LARGE);
}

struct region *switch_region(struct worker *worker, struct region *region)
{
    struct region *previous = worker->region;
    worker->region = region;
    worker->room = worker->next = worker->end = NULL;
    worker->room_size = 0;
    return previous;
}

/* Keeps a large block for the session's next link: its pages are already in place. */
static void retire_block(struct runtime *runtime, struct block *block)
{
    size_t kept = block->base_size;
    for (struct block *spare = runtime->spare_blocks; spare; spare = spare->next)
        kept += spare->base_size;
    if (block->base_size < SMALLEST_MAPPED_BLOCK || kept > runtime->cache_limit) {
        free_block(runtime, block);
        return;
    }
    if (block->free > block->untouched)
        block->untouched = block->free;
    block->next = runtime->spare_blocks;
    runtime->spare_blocks = block;
}

void region_release(struct region *region)
{
    for (struct cleanup *cleanup = region->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->state);
    region->cleanups = NULL;
    region->gaps = NULL;
    pthread_mutex_lock(&region->runtime->memory_lock);
    while (region->blocks) {
        struct block *block = region->blocks;
        region->blocks = block->next;
        retire_block(region->runtime, block);
    }
    pthread_mutex_unlock(&region->runtime->memory_lock);
}

void runtime_init(struct runtime *runtime)
{
    *runtime = (struct runtime){.memory_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                                .cache_limit = DEFAULT_CACHE_LIMIT};
    region_init(&runtime->lexicon_region, runtime, REGION_SMALL);
}

void drop_lexicon(struct runtime *runtime)
{
    region_release(&runtime->lexicon_region);
    region_init(&runtime->lexicon_region, runtime, REGION_SMALL);
    runtime->lexicon = NULL;
    runtime->lexicon_edition++;
}

void empty_caches(struct runtime *runtime)
{
    drop_lexicon(runtime);
    drop_old_output(runtime);
    trim_mapped_files(runtime, 0);
    while (runtime->spare_blocks) {
        struct block *block = runtime->spare_blocks;
        runtime->spare_blocks = block->next;
        free_block(runtime, block);
    }
}

void runtime_release(struct runtime *runtime)
{
    empty_caches(runtime);
    pthread_mutex_destroy(&runtime->memory_lock);
}
