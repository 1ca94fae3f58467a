/* Cuts the output file into batches. */
#include "emit/batches.h"

#include "model/arch.h"

enum {
    LARGEST_BATCH = 256 << 10,
    SMALLEST_BATCH = 64 << 10,
    LARGEST_GAP = 64 << 10
};

static void add_to_batch(struct worker *worker, struct batch_plan *plan, uint64_t start, uint64_t end)
{
    struct batch *last = &plan->batches.items[plan->batches.count - 1];
    if (start - last->end <= LARGEST_GAP && end - last->start <= plan->batch_size)
        *last = (struct batch){last->start, end, last->first_span, plan->spans.count};
    else
        PUSH(worker, &plan->batches, (struct batch){start, end, last->end_span, plan->spans.count});
}

static void add_span(struct worker *worker, struct batch_plan *plan, struct span span)
{
    if (span.end == span.start)
        return;
    PUSH(worker, &plan->spans, span);
    add_to_batch(worker, plan, span.output->offset + span.start, span.output->offset + span.end);
}

static void cut_parts(struct worker *worker, struct batch_plan *plan, const struct span *whole,
                      const struct synthetic *synthetic)
{
    uint64_t start = section_at(plan->layout, whole->output->members.items[whole->first_member])->address -
                     whole->output->address;
    const uint64_t *offsets = synthetic->part_offsets;
    add_span(worker, plan, (struct span){whole->output, whole->start, start});
    for (uint32_t first = 0, end = 0; first < synthetic->part_count; first = end) {
        for (end++; end < synthetic->part_count && offsets[end + 1] - offsets[first] <= plan->batch_size;)
            end++;
        add_span(worker, plan,
                 (struct span){whole->output, start + offsets[first], start + offsets[end],
                               whole->first_member, whole->end_member, first, end});
    }
    add_span(worker, plan, (struct span){whole->output, start + offsets[synthetic->part_count], whole->end});
}

/* Relaxation looks around a field, and some targets' debug relocations come in groups, so those stay whole.
 */
static bool can_slice(const struct batch_plan *plan, const struct section *section)
{
    const struct layout *layout = plan->layout;
    return plan->slices_sections && section->size > 2 * plan->batch_size &&
           section_is_copied(layout, section) &&
           (section->relocation_count == 0 ||
            (!(section->flags & SHF_ALLOC) && !layout->arch->groups_relocations));
}

/* The first relocation from `first` on that lies at or after `offset`, if they are in order. */
static uint32_t find_relocation(const struct section *section, uint32_t first, uint64_t offset)
{
    for (uint32_t end = section->relocation_count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (section->relocations[middle].offset < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void cut_slices(struct worker *worker, struct batch_plan *plan, const struct span *whole,
                       const struct section *section)
{
    uint64_t start = section->address - whole->output->address, offset = whole->output->offset + start;
    add_span(worker, plan, (struct span){whole->output, whole->start, start});
    struct span slice = {whole->output, .end = start, whole->first_member, whole->end_member,
                         .is_slice = true};
    for (uint64_t cut = 0; cut < section->size;) {
        slice.start = slice.end;
        slice.first_part = slice.end_part;
        cut = min_u64(align_up(offset + cut + 1, plan->batch_size) - offset, section->size);
        slice.end_part = find_relocation(section, slice.first_part, cut);
        /* No field may straddle the cut. */
        for (; slice.end_part > slice.first_part && cut < section->size; slice.end_part++) {
            cut = min_u64(max_u64(cut, section->relocations[slice.end_part - 1].offset + WIDEST_FIELD),
                          section->size);
            if (slice.end_part == section->relocation_count ||
                section->relocations[slice.end_part].offset >= cut)
                break;
        }
        slice.end_part = cut == section->size ? section->relocation_count : slice.end_part;
        slice.end = start + cut;
        add_span(worker, plan, slice);
    }
    add_span(worker, plan, (struct span){whole->output, slice.end, whole->end});
}

static void cut_output(struct worker *worker, struct batch_plan *plan, const struct output_section *output)
{
    const struct layout *layout = plan->layout;
    if (output->size <= plan->batch_size || output->members.count == 0) {
        add_span(worker, plan, whole_output(output));
        return;
    }
    for (struct span span = {output}; span.end_member < output->members.count;) {
        span = next_span(layout, &span, plan->batch_size);
        uint32_t first = output->members.items[span.first_member];
        if (span.end_member == span.first_member + 1 &&
            section_at(layout, first)->kind == SECTION_SYNTHETIC &&
            synthetic_at(layout, first)->part_count > 0)
            cut_parts(worker, plan, &span, synthetic_at(layout, first));
        else if (span.end_member == span.first_member + 1 && can_slice(plan, section_at(layout, first)))
            cut_slices(worker, plan, &span, section_at(layout, first));
        else
            add_span(worker, plan, span);
    }
}

struct batch_plan plan_batches(struct worker *worker, const struct layout *layout, bool slices_sections)
{
    struct batch_plan *plan = &(struct batch_plan){layout, slices_sections};
    plan->batch_size = LARGEST_BATCH;
    while (plan->batch_size > SMALLEST_BATCH && plan->batch_size > layout->file_size / 16)
        plan->batch_size /= 2;
    keyed_vector order = {0};
    RESERVE(worker, &order, layout->outputs.count);
    RESERVE(worker, &plan->spans, layout->outputs.count + layout->file_size / plan->batch_size * 2);
    for (uint32_t index = 1; index < layout->outputs.count; index++)
        if (layout->outputs.items[index].type != SHT_NOBITS)
            PUSH(worker, &order, (struct keyed){layout->outputs.items[index].offset, index});
    sort_keyed(worker, order.items, order.count);
    PUSH(worker, &plan->batches, (struct batch){0, file_header_size(layout)});
    FOR_EACH (item, &order)
        cut_output(worker, plan, &layout->outputs.items[item->value]);
    DISCARD(worker, &order);
    for (uint64_t start = layout->sections_offset; start < layout->file_size; start += plan->batch_size)
        add_to_batch(worker, plan, start, min_u64(start + plan->batch_size, layout->file_size));
    return *plan;
}
