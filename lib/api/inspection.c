/* The inspection handle. */
#include "api/links.h"
#include "base/name_map.h"
#include "bfd/demangle.h"

/* Times are in nanoseconds. */
enum {
    COST_TO_DEMANGLE = 1000,
    SYMBOLS_IN_BATCH = 256
};

struct lnk_inspection {
    struct handle handle;
    input_vector parts;
    struct listing *listings;
};

static void list_part(struct worker *worker, void *context, uint32_t index)
{
    lnk_inspection *inspection = context;
    list_contents(worker, &inspection->listings[index], &inspection->parts.items[index], LIST_EVERYTHING);
}

struct batch {
    lnk_part_symbol_info *symbols;
    uint32_t count;
};

static void demangle_batch(struct worker *worker, void *context, uint32_t index)
{
    const struct batch *batch = (const struct batch *)context + index;
    for (lnk_part_symbol_info *symbol = batch->symbols; symbol < batch->symbols + batch->count; symbol++)
        symbol->readable_name = demangle(worker, symbol->name);
}

static void demangle_symbols(struct worker *worker, const lnk_inspection *inspection)
{
    VECTOR(struct batch) batches = {0};
    uint64_t total = 0;
    for (const struct listing *listing = inspection->listings;
         listing < inspection->listings + inspection->parts.count; listing++) {
        total += listing->symbols.count;
        for (uint32_t first = 0; first < listing->symbols.count; first += SYMBOLS_IN_BATCH)
            PUSH(worker, &batches,
                 (struct batch){listing->symbols.items + first,
                                (uint32_t)min_u64(SYMBOLS_IN_BATCH, listing->symbols.count - first)});
    }
    parallel_for(worker, batches.count, total * COST_TO_DEMANGLE, demangle_batch, batches.items);
}

static void find_needed_symbols(struct worker *worker, const lnk_inspection *inspection)
{
    struct name_map known = {0};
    const struct listing *end = inspection->listings + inspection->parts.count;
    for (const struct listing *listing = inspection->listings; listing < end && inspection->parts.count > 1;
         listing++)
        FOR_EACH (symbol, &listing->symbols)
            if (symbol->state != LNK_SYMBOL_UNDEFINED && !symbol->is_local)
                name_map_intern(worker, &known, symbol->name, strlen(symbol->name), 0);
    for (const struct listing *listing = inspection->listings; listing < end; listing++) {
        FOR_EACH (symbol, &listing->symbols) {
            uint32_t count = known.count;
            if (symbol->state == LNK_SYMBOL_UNDEFINED && !symbol->is_weak)
                name_map_intern(worker, &known, symbol->name, strlen(symbol->name), 0);
            symbol->is_needed = known.count > count;
        }
    }
}

static void sum_up_members(struct worker *worker, const lnk_inspection *inspection)
{
    struct listing *whole = inspection->listings;
    struct name_map dependencies = {0};
    for (uint32_t index = 1; index < inspection->parts.count; index++) {
        const struct listing *member = &inspection->listings[index];
        whole->target = whole->target ? whole->target : member->target;
        whole->ir = whole->ir ? whole->ir : member->ir;
        whole->crate_name = whole->crate_name ? whole->crate_name : member->crate_name;
        whole->rustc_version = whole->rustc_version ? whole->rustc_version : member->rustc_version;
        FOR_EACH (name, &member->dependencies)
            if (name_map_intern(worker, &dependencies, *name, strlen(*name), dependencies.count) ==
                whole->dependencies.count)
                PUSH(worker, &whole->dependencies, *name);
        /* A name that rustc knows in advance, such as std, is only a number in the metadata. */
        const char *name = inspection->parts.items[index].member;
        if (whole->rustc_version && !whole->crate_name && ends_with(name, ".rcgu.o"))
            whole->crate_name = copy_bytes(worker, name, strcspn(name, "-."));
    }
}

static void inspect(struct worker *worker, void *context)
{
    lnk_inspection *inspection = *(lnk_inspection **)context;
    const struct input *input = &((lnk_input *)inspection->handle.parent)->input;
    if (input->bytes.size > REGION_LARGE / 16)
        expect_large_allocations(worker);
    PUSH(worker, &inspection->parts, *input);
    if (input->kind == LNK_INPUT_ARCHIVE)
        open_all_members(worker, &inspection->parts, input);
    inspection->listings = NEW_ARRAY(worker, struct listing, inspection->parts.count);
    parallel_for(worker, inspection->parts.count, input->bytes.size / 2, list_part, inspection);
    demangle_symbols(worker, inspection);
    find_needed_symbols(worker, inspection);
    sum_up_members(worker, inspection);
}

lnk_status lnk_inspection_new(lnk_inspection **inspection, lnk_input *input)
{
    if (!clear_result((void *)inspection) || !input)
        return refuse_null(input);
    return create_handle((void *)inspection, &input->handle, sizeof **inspection, inspect,
                         (void *)inspection);
}

void lnk_inspection_free(lnk_inspection *inspection)
{
    release_handle((struct handle *)inspection);
}

lnk_status lnk_inspection_part_count(size_t *count, lnk_inspection *inspection)
{
    if (!count || !inspection)
        return refuse_null(inspection);
    *count = inspection->parts.count;
    return LNK_OK;
}

/* NULL, having refused, if there is no such part. */
static const struct listing *listing_of(const lnk_inspection *inspection, size_t part)
{
    bool exists = inspection && check_index(session_of(inspection), part, inspection->parts.count) == LNK_OK;
    return exists ? &inspection->listings[part] : NULL;
}

lnk_status lnk_inspection_part(lnk_part_info *info, lnk_inspection *inspection, size_t part)
{
    const struct listing *listing = listing_of(inspection, part);
    if (!listing)
        return LNK_ERROR_MISUSE;
    const struct input *input = &inspection->parts.items[part];
    lnk_part_info ours = {.name = input->member ? input->member : input->name,
                          .kind = input->kind,
                          .byte_count = input->bytes.size,
                          .target = listing->target,
                          .ir = listing->ir,
                          .soname = listing->soname,
                          .crate_name = listing->crate_name,
                          .rustc_version = listing->rustc_version,
                          .dependencies = listing->dependencies.items,
                          .dependency_count = listing->dependencies.count,
                          .section_count = listing->sections.count,
                          .symbol_count = listing->symbols.count};
    return return_info(inspection, info, &ours, sizeof ours);
}

lnk_status lnk_inspection_section(lnk_section_info *info, lnk_inspection *inspection, size_t part,
                                  size_t index)
{
    const struct listing *listing = listing_of(inspection, part);
    if (!listing || check_index(session_of(inspection), index, listing->sections.count) != LNK_OK)
        return LNK_ERROR_MISUSE;
    return return_info(inspection, info, &listing->sections.items[index], sizeof *info);
}

lnk_status lnk_inspection_symbol(lnk_part_symbol_info *info, lnk_inspection *inspection, size_t part,
                                 size_t index)
{
    const struct listing *listing = listing_of(inspection, part);
    if (!listing || check_index(session_of(inspection), index, listing->symbols.count) != LNK_OK)
        return LNK_ERROR_MISUSE;
    return return_info(inspection, info, &listing->symbols.items[index], sizeof *info);
}
