/* An object may have hundreds of thousands of sections with long names, so they are measured and written in
 * parts. A section's name is the tail of that of its table of relocations. */
#include "synth/section_names.h"

#include "base/diagnostic.h"
#include "model/kept_relocations.h"

enum {
    NAMES_PER_PART = 512,
    LOOKAHEAD = 8
};

struct naming {
    const struct layout *layout;
    uint64_t *offsets; /* Of each part, with one more at the end. */
};

/* The output whose name ends with this one's, or zero. */
static uint32_t host_of_name(const struct layout *layout, uint32_t index)
{
    const struct kept_relocations *kept = layout->kept_relocations;
    return kept && index < kept->output_count ? kept->tables[index] : 0;
}

static uint32_t end_of_part(const struct layout *layout, uint32_t part)
{
    return (uint32_t)min_u64(((uint64_t)part + 1) * NAMES_PER_PART, layout->outputs.count);
}

static void write_part(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                       uint32_t part, uint8_t *out)
{
    (void)worker, (void)synthetic;
    for (uint32_t index = part * NAMES_PER_PART, end = end_of_part(layout, part); index < end; index++) {
        __builtin_prefetch(layout->outputs.items[min_u64(index + LOOKAHEAD, end - 1)].name);
        if (!host_of_name(layout, index))
            out = (uint8_t *)stpcpy((char *)out, layout->outputs.items[index].name) + 1;
    }
}

/* Offsets count from the start of the part for now. */
static void measure_part(struct worker *worker, void *context, uint32_t part)
{
    (void)worker;
    const struct naming *naming = context;
    const struct layout *layout = naming->layout;
    uint64_t size = 0;
    for (uint32_t index = part * NAMES_PER_PART, end = end_of_part(layout, part); index < end; index++) {
        __builtin_prefetch(layout->outputs.items[min_u64(index + LOOKAHEAD, end - 1)].name);
        layout->outputs.items[index].name_offset = (uint32_t)size;
        size += host_of_name(layout, index) ? 0 : strlen(layout->outputs.items[index].name) + 1;
    }
    naming->offsets[part + 1] = size;
}

uint32_t add_section_names(struct worker *worker, struct layout *layout)
{
    return layout->roles[ROLE_SECTION_NAMES] = add_synthetic(
               worker, layout, (struct synthetic){".shstrtab", SHT_STRTAB, 0, 1, 0, write_part}, 0);
}

void size_section_names(struct worker *worker, struct layout *layout)
{
    uint32_t part_count = (layout->outputs.count + NAMES_PER_PART - 1) / NAMES_PER_PART;
    uint64_t *offsets = NEW_ARRAY(worker, uint64_t, (size_t)part_count + 1);
    parallel_for(worker, part_count, (uint64_t)layout->outputs.count * 30, measure_part,
                 &(struct naming){layout, offsets});
    for (uint32_t part = 0; part < part_count; part++)
        offsets[part + 1] += offsets[part];
    if (offsets[part_count] > UINT32_MAX)
        fail(worker, LNK_ERROR_LIMIT, "the names of the sections take more than 4 GiB");
    /* Tables come after their sections. */
    struct output_section *outputs = layout->outputs.items;
    for (uint32_t index = layout->outputs.count; index-- > 0;) {
        uint32_t host = host_of_name(layout, index);
        outputs[index].name_offset =
            host ? outputs[host].name_offset + (uint32_t)strlen(TABLE_PREFIX)
                 : outputs[index].name_offset + (uint32_t)offsets[index / NAMES_PER_PART];
    }
    struct synthetic *synthetic = synthetic_at(layout, layout->roles[ROLE_SECTION_NAMES]);
    synthetic->part_count = part_count;
    synthetic->part_offsets = offsets;
    section_at(layout, layout->roles[ROLE_SECTION_NAMES])->size = offsets[part_count];
}
