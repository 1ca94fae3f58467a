/* Slabs: a first-fit bitmap for each part. A module too large to share gets a slab of its own size. */
#include "load/slabs.h"

#include "base/diagnostic.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    SHARED_CODE_SIZE = 4 << 20,
    SHARED_DATA_SIZE = 1 << 20,
    GRANULE = 64,
    LARGEST_SHARE = 8, /* A module takes at most one part in this many of a shared slab. */
    SMALLEST_SPLIT = 64 << 10,
    LARGEST_SPARE = 64 << 10,
    PLACES_TO_TRY = 64
};

struct part {
    uint8_t *start;
    size_t unit, count, free_count;
    uint64_t *used; /* A bit for each unit; NULL in a slab that is not shared. */
};

struct slab {
    struct slab *next, **link;
    struct part code, data;
    uint8_t *notes; /* One for each page at which a room may start. They follow the bits. */
    size_t size, record_size;
    uint64_t bits[];
};

/* The first unit from `from` on whose bit is as wanted, but at most `end`. */
static size_t next_unit(const struct part *part, size_t from, size_t end, bool is_used)
{
    for (; from < end; from = (from | 63) + 1) {
        uint64_t word = (is_used ? part->used[from / 64] : ~part->used[from / 64]) >> from % 64;
        if (word)
            return min_u64(from + (size_t)__builtin_ctzll(word), end);
    }
    return end;
}

static bool find_run(const struct part *part, struct run *run)
{
    for (size_t from = 0; run->count <= part->free_count;) {
        run->first = run->count > 0 ? next_unit(part, from, part->count, false) : 0;
        if (run->first + run->count > part->count)
            break;
        from = next_unit(part, run->first, run->first + run->count, true);
        if (from == run->first + run->count)
            return true;
    }
    return false;
}

static void mark_run(struct part *part, struct run run, bool is_used)
{
    for (size_t unit = run.first; part->used && unit < run.first + run.count; unit++)
        part->used[unit / 64] ^= (uint64_t)1 << unit % 64;
    part->free_count += is_used ? -run.count : run.count;
}

static uint8_t *run_start(const struct part *part, struct run run)
{
    return part->start + run.first * part->unit;
}

static size_t units_for(struct extent extent, size_t unit)
{
    return (extent.size + max_u64(extent.alignment, unit) - 1) / unit;
}

static bool lies_within(const uint8_t *start, size_t size, const struct room_request *request)
{
    return (uintptr_t)start >= request->lowest && (uintptr_t)start + size <= request->highest;
}

static uint8_t *map_at(uint64_t hint, size_t size)
{
    void *start =
        mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* The search goes upwards from the lowest address, which keeps it out of the way of the program's heap. */
static uint8_t *map_within(size_t size, const struct room_request *request)
{
    uint64_t step = (request->highest - request->lowest) / PLACES_TO_TRY;
    for (unsigned place = 0; place < PLACES_TO_TRY; place++) {
        uint8_t *start = map_at(place > 0 ? request->lowest + place * step : 0, size);
        if (!start || lies_within(start, size, request))
            return start;
        munmap(start, size);
    }
    return map_at(0, size);
}

static void insert_slab(struct slabs *slabs, struct slab *slab)
{
    slab->link = &slabs->first;
    slab->next = slabs->first;
    if (slab->next)
        slab->next->link = &slab->next;
    slabs->first = slab;
}

static void remove_slab(struct slab *slab)
{
    *slab->link = slab->next;
    if (slab->next)
        slab->next->link = slab->link;
}

static void free_slab(struct runtime *runtime, struct slab *slab)
{
    munmap(slab->code.start, slab->size);
    runtime_free(runtime, slab, slab->record_size);
}

static struct slab *new_slab(struct worker *worker, const struct room *room,
                             const struct room_request *request, size_t page, bool is_shared)
{
    size_t pages = is_shared ? SHARED_CODE_SIZE / page : room->pages.count;
    size_t granules = is_shared ? SHARED_DATA_SIZE / GRANULE : room->granules.count;
    size_t code_words = (pages + 63) / 64;
    size_t notes_offset =
        sizeof(struct slab) + (is_shared ? code_words + granules / 64 : 0) * sizeof(uint64_t);
    size_t record_size = notes_offset + (is_shared ? pages : 1) * ROOM_NOTE_SIZE;
    size_t size = pages * page + align_up(granules * GRANULE, page);
    struct slab *slab = runtime_allocate(worker->call->runtime, record_size);
    if (!slab)
        stop(worker, LNK_ERROR_MEMORY);
    uint8_t *start = map_within(size, request);
    if (!start) {
        runtime_free(worker->call->runtime, slab, record_size);
        fail(worker, LNK_ERROR_MEMORY, "cannot map %zu bytes for a module", size);
    }
    *slab = (struct slab){.code = {start, page, pages, pages, is_shared ? slab->bits : NULL},
                          .data = {start + pages * page, GRANULE, granules, granules,
                                   is_shared ? slab->bits + code_words : NULL},
                          .notes = (uint8_t *)slab + notes_offset,
                          .size = size,
                          .record_size = record_size};
    /* The kernel joins the pieces of a mapping again only if it was touched before it was split. */
    *(volatile uint8_t *)start = 0;
    return slab;
}

static bool has_data_room(const struct slab *slab, struct room *room, const struct room_request *request)
{
    return lies_within(slab->code.start, slab->size, request) && find_run(&slab->data, &room->granules);
}

static struct slab *find_slab(const struct slabs *slabs, struct room *room,
                              const struct room_request *request)
{
    for (struct slab *slab = slabs->first; slab; slab = slab->next)
        if (find_run(&slab->code, &room->pages) && has_data_room(slab, room, request))
            return slab;
    return NULL;
}

static void protect(struct worker *worker, uint8_t *start, size_t size, int protection)
{
    if (mprotect(start, size, protection) != 0)
        fail_with_errno(worker, "set the protection of", "a module's code");
}

/* Gives pages back to the system. The first slab stays when it is empty, for the next module. */
static void release_pages(struct runtime *runtime, const struct slabs *slabs, const struct room *room)
{
    struct slab *slab = room->slab;
    mark_run(&slab->code, room->pages, false);
    if (slab->code.free_count == slab->code.count && slab != slabs->first) {
        if (slab->link)
            remove_slab(slab);
        free_slab(runtime, slab);
        return;
    }
    uint8_t *code = run_start(&slab->code, room->pages);
    size_t size = room->pages.count * slab->code.unit;
    madvise(code, size, MADV_DONTNEED);
    mprotect(code, size, PROT_READ | PROT_EXEC);
}

static bool take_spare_pages(struct runtime *runtime, struct slabs *slabs, struct room *room,
                             const struct room_request *request)
{
    struct room spare = slabs->spare;
    if (!spare.slab)
        return false;
    slabs->spare.slab = NULL;
    if (spare.pages.count != room->pages.count || !has_data_room(spare.slab, room, request)) {
        release_pages(runtime, slabs, &spare);
        return false;
    }
    room->slab = spare.slab;
    room->pages = spare.pages;
    mark_run(&spare.slab->data, room->granules, true);
    memset(run_start(&spare.slab->code, spare.pages), 0, spare.pages.count * spare.slab->code.unit);
    return true;
}

static void take_pages(struct worker *worker, struct slabs *slabs, struct room *room,
                       const struct room_request *request, size_t page, bool is_shared)
{
    struct slab *found = is_shared ? find_slab(slabs, room, request) : NULL;
    struct slab *slab = room->slab = found ? found : new_slab(worker, room, request, page, is_shared);
    if (found)
        remove_slab(slab);
    else
        room->pages.first = room->granules.first = 0;
    if (is_shared)
        insert_slab(slabs, slab);
    mark_run(&slab->code, room->pages, true);
    mark_run(&slab->data, room->granules, true);
    uint8_t *code = run_start(&slab->code, room->pages);
    size_t size = room->pages.count * page;
    if (found)
        protect(worker, code, size, PROT_READ | PROT_WRITE);
    else if (is_shared)
        protect(worker, code + size, SHARED_CODE_SIZE - size, PROT_READ | PROT_EXEC);
    /* One call is cheaper than a fault for each page. */
    if (request->code.size > 2 * page && request->code.alignment <= page)
        madvise(code, size, MADV_POPULATE_WRITE);
}

void take_room(struct worker *worker, struct slabs *slabs, struct room *room,
               const struct room_request *request)
{
    size_t page = (size_t)getpagesize();
    room->pages.count = max_u64(units_for(request->code, page), 1);
    room->granules.count = units_for(request->data, GRANULE);
    size_t data_size = room->granules.count * GRANULE;
    bool is_shared = room->pages.count * page <= SHARED_CODE_SIZE / LARGEST_SHARE &&
                     data_size <= SHARED_DATA_SIZE / LARGEST_SHARE;
    if (!is_shared || !take_spare_pages(worker->call->runtime, slabs, room, request))
        take_pages(worker, slabs, room, request, page, is_shared);
    uint8_t *code = run_start(&room->slab->code, room->pages),
            *data = run_start(&room->slab->data, room->granules);
    if (is_shared)
        memset(data, 0, data_size);
    room->note = room->slab->notes + room->pages.first * ROOM_NOTE_SIZE;
    room->code = code + (-(uintptr_t)code & (request->code.alignment - 1));
    room->data = data + (-(uintptr_t)data & (request->data.alignment - 1));
}

/* Constants that are not executable cost two more mappings, so only large ones are given that. */
void seal_room(struct worker *worker, const struct room *room, uint64_t constants)
{
    const struct part *part = &room->slab->code;
    uint8_t *start = run_start(part, room->pages), *end = start + room->pages.count * part->unit;
    uint8_t *split = room->code + align_up(constants, part->unit);
    __builtin___clear_cache((char *)room->code, (char *)room->code + constants);
    if (end - split >= SMALLEST_SPLIT) {
        protect(worker, split, (size_t)(end - split), PROT_READ);
        end = split;
    }
    protect(worker, start, (size_t)(end - start), PROT_READ | PROT_EXEC);
}

void release_room(struct runtime *runtime, struct slabs *slabs, const struct room *room)
{
    struct slab *slab = room->slab;
    if (!slab)
        return;
    mark_run(&slab->data, room->granules, false);
    size_t size = room->pages.count * slab->code.unit;
    if (!slabs->spare.slab && slab->code.used && size <= LARGEST_SPARE &&
        mprotect(run_start(&slab->code, room->pages), size, PROT_READ | PROT_WRITE) == 0)
        slabs->spare = *room;
    else
        release_pages(runtime, slabs, room);
}

void release_slabs(struct runtime *runtime, struct slabs *slabs)
{
    while (slabs->first) {
        struct slab *slab = slabs->first;
        slabs->first = slab->next;
        free_slab(runtime, slab);
    }
}
