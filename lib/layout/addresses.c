/* Assigns addresses: each round follows the plan's steps with the location counter. */
#include "layout/anchors.h"
#include "layout/plan.h"

#include <inttypes.h>

enum {
    ROUND_LIMIT = 100,
    SHRINKING_ROUNDS = 6, /* After these the headers may only grow, so that their size settles. */
    ESTIMATED_SEGMENTS = 8,
    PREFETCH_DISTANCE = 48,
};

#define fault_in_plan(worker, engine, plan, ...) \
    add_fault(worker, engine, LNK_ERROR_LAYOUT, (plan)->statement->place, __VA_ARGS__)

/* A symbol between two sections ends the first, unless dot has moved on towards the second. */
static uint32_t find_nearby_output(const struct layout *layout)
{
    const struct engine *engine = layout->engine;
    if (!engine->previous)
        return 1;
    uint32_t next = engine->previous->output + 1;
    bool has_moved = engine->dot != engine->previous->address + engine->previous->size;
    return has_moved && next < layout->outputs.count && layout->outputs.items[next].flags & SHF_ALLOC
               ? next
               : next - 1;
}

/* A symbol that moves with the sections but lies in none is listed under one nearby. */
static uint32_t choose_symbol_output(const struct layout *layout, const struct linker_symbol *symbol,
                                     struct value value)
{
    const struct engine *engine = layout->engine;
    uint32_t output = value.base->output;
    bool is_movable = layout->link->is_position_independent && !symbol->is_absolute;
    if (value.base == &engine->absolute && (is_movable || (value.is_from_dot && !symbol->is_absolute)))
        output = find_nearby_output(layout);
    return output < layout->outputs.count ? output : 0;
}

static void assign_symbol(struct worker *worker, struct layout *layout, const struct statement *statement)
{
    struct engine *engine = layout->engine;
    const struct script_symbol *assigned = &engine->script->symbols.items[statement->index];
    const struct linker_symbol *symbol = find_script_symbol(layout->link, assigned->name);
    if (!symbol)
        return;
    uint32_t index = (uint32_t)(symbol - layout->link->linker_symbols.items);
    struct variable *variable = &engine->variables[index];
    if (assigned->is_provided && variable->round == engine->round)
        return;
    engine->met_unknown = false;
    struct value value = evaluate(worker, layout, statement->expression);
    if (!value.base)
        value.base = engine->script->has_sane_expressions ? &engine->absolute : engine->current;
    value.is_from_dot &= !symbol->is_absolute;
    *variable = (struct variable){value, engine->round, !engine->met_unknown};

    struct section *anchor = section_at(layout, layout->first_anchor + index);
    anchor->address = value_address(value);
    anchor->output = choose_symbol_output(layout, symbol, value);
}

static void assign_dot(struct worker *worker, struct layout *layout, const struct expression *expression)
{
    struct engine *engine = layout->engine;
    struct value value = evaluate(worker, layout, expression);
    uint64_t address = value.base ? value_address(value) : engine->current->address + value.offset;
    if (engine->current == &engine->absolute)
        engine->dot = engine->anywhere.next = address;
    else if (address >= engine->dot)
        engine->dot = address;
    else
        add_fault(worker, engine, LNK_ERROR_LAYOUT, expression->place,
                  "the location counter would move back within %s, from 0x%" PRIx64 " to 0x%" PRIx64,
                  engine->current->name, engine->dot, address);
}

/* Runs a statement that may stand both within and between output sections. */
static void run_statement(struct worker *worker, struct layout *layout, const struct statement *statement)
{
    if (statement->kind == STATEMENT_SYMBOL)
        assign_symbol(worker, layout, statement);
    else if (statement->kind == STATEMENT_DOT)
        assign_dot(worker, layout, statement->expression);
    else
        evaluate(worker, layout, statement->expression);
}

/* A plain hexadecimal number gives all its digits; any other value gives four bytes, the highest first. */
static struct bytes evaluate_fill(struct worker *worker, struct layout *layout, const struct expression *fill)
{
    if (fill->operation != OP_NUMBER || !fill->name) {
        uint8_t *bytes = allocate(worker, 4);
        write32(bytes, __builtin_bswap32((uint32_t)evaluate(worker, layout, fill).offset));
        return (struct bytes){bytes, 4};
    }
    size_t digit_count = strlen(fill->name), size = (digit_count + 1) / 2;
    uint8_t *bytes = allocate(worker, size);
    for (size_t at = 0; at < digit_count; at++) {
        unsigned digit = (uint8_t)fill->name[digit_count - 1 - at];
        bytes[size - 1 - at / 2] |= (uint8_t)((digit % 16 + (digit > '9' ? 9 : 0)) << at % 2 * 4);
    }
    return (struct bytes){bytes, size};
}

static void add_fill(struct worker *worker, struct layout *layout, const struct expression *fill)
{
    const struct engine *engine = layout->engine;
    if (engine->current->is_kept)
        PUSH(worker, &layout->outputs.items[engine->current->output].fills,
             (struct fill){engine->dot - engine->current->address, evaluate_fill(worker, layout, fill)});
}

/* The padding that follows an assignment to dot is a gap of its own, which starts the pattern afresh. */
static void restart_fill(struct worker *worker, struct layout *layout)
{
    const struct engine *engine = layout->engine;
    struct output_section *output = &layout->outputs.items[engine->current->output];
    if (engine->current->is_kept && output->fills.count)
        PUSH(worker, &output->fills,
             (struct fill){engine->dot - engine->current->address,
                           output->fills.items[output->fills.count - 1].pattern});
}

/* Returns false if the members run past the end of the address space. An `alignment` of zero leaves each
 * section its own. */
static bool lay_out_members(struct section *sections, const uint32_t *members, struct run *run,
                            uint64_t alignment)
{
    uint64_t dot = run->start;
    bool overflows = false;
    for (uint32_t at = 0; at < run->count; at++) {
        if (at + PREFETCH_DISTANCE < run->count)
            __builtin_prefetch(&sections[members[at + PREFETCH_DISTANCE]], 1);
        struct section *section = &sections[members[at]];
        section->address = align_up(dot, alignment ? alignment : (uint64_t)1 << section->alignment_shift);
        overflows |= section->address < dot;
        overflows |= __builtin_add_overflow(section->address, section->size, &dot);
    }
    run->end = dot;
    return !overflows;
}

/* Sizes do not change between the rounds of one call, so a run that starts where it did needs no visit. */
static void place_run(struct worker *worker, struct layout *layout, struct run *run, const uint32_t *members,
                      uint64_t alignment)
{
    struct engine *engine = layout->engine;
    if (engine->is_estimate) {
        engine->dot += run->count && run->plan->is_kept;
        return;
    }
    bool is_unmoved = run->round >= engine->first_round && run->start == engine->dot && !alignment;
    run->start = engine->dot;
    run->round = engine->round;
    if (!run->plan->is_kept) {
        for (uint32_t at = 0; at < run->count; at++)
            section_at(layout, run->empty_members[at])->address = engine->dot;
        return;
    }
    if (!is_unmoved && !lay_out_members(layout->sections.items, members, run, alignment)) {
        fault_in_plan(worker, engine, run->plan, "section %s runs past the end of the address space",
                      run->plan->name);
        run->round = 0;
    }
    engine->dot = run->end;
}

/* A data command's expression is evaluated as if it stood between sections, where dot is an address. */
static void write_data(struct worker *worker, struct layout *layout, struct step *step)
{
    struct planned_output *plan = layout->engine->current;
    layout->engine->current = &layout->engine->absolute;
    write64(step->data, evaluate_address(worker, layout, step->statement->expression));
    layout->engine->current = plan;
}

static void run_body(struct worker *worker, struct layout *layout, struct planned_output *plan,
                     uint64_t member_alignment)
{
    struct engine *engine = layout->engine;
    const uint32_t *members = plan->is_kept ? layout->outputs.items[plan->output].members.items : NULL;
    if (plan->is_kept)
        layout->outputs.items[plan->output].fills.count = 0;
    if (plan->statement->fill)
        add_fill(worker, layout, plan->statement->fill);
    for (struct step *step = plan->steps.first; step; step = step->next) {
        if (step_is(step, STATEMENT_DATA))
            write_data(worker, layout, step);
        if (step->rule) {
            struct run *run = &engine->runs.items[step->rule];
            bool is_command = step->statement && step->statement->kind != STATEMENT_INPUTS;
            place_run(worker, layout, run, members, is_command ? 0 : member_alignment);
            members = members ? members + run->count : NULL;
        } else if (step_is(step, STATEMENT_FILL)) {
            add_fill(worker, layout, step->statement->expression);
        } else {
            run_statement(worker, layout, step->statement);
            if (step_is(step, STATEMENT_DOT))
                restart_fill(worker, layout);
        }
    }
}

/* Zero if there is no expression. */
static uint64_t evaluate_alignment(struct worker *worker, struct layout *layout,
                                   const struct expression *expression)
{
    uint64_t alignment = expression ? evaluate(worker, layout, expression).offset : 0;
    if (!(alignment & (alignment - 1)))
        return alignment;
    add_fault(worker, layout->engine, LNK_ERROR_SCRIPT, expression->place,
              "the alignment %" PRIu64 " is not a power of two", alignment);
    return 0;
}

static bool has_address(const struct planned_output *plan)
{
    return plan->statement->address || plan->given_address.is_set;
}

/* A section that says neither where nor in which region it goes takes the first whose attributes suit it. */
static struct region_state *choose_region(struct worker *worker, struct engine *engine,
                                          const struct planned_output *plan)
{
    if (plan->region)
        return plan->region;
    if (!engine->script->regions.count || has_address(plan) || !(plan->flags & SHF_ALLOC) ||
        plan->statement->is_overlay)
        return &engine->anywhere;
    unsigned attributes = REGION_ALLOCATED | (plan->flags & SHF_WRITE ? REGION_WRITABLE : REGION_READ_ONLY) |
                          (plan->flags & SHF_EXECINSTR ? REGION_EXECUTABLE : 0) |
                          (plan->type == SHT_NOBITS ? 0 : REGION_INITIALIZED);
    FOR_EACH (region, &engine->script->regions)
        if (region->wanted & attributes && !(region->unwanted & attributes))
            return &engine->regions[region - engine->script->regions.items];
    if (plan->members.has_size && plan->type != SHT_NOBITS)
        fault_in_plan(worker, engine, plan,
                      "section %s names no memory region, and none has attributes that suit it", plan->name);
    return &engine->anywhere;
}

/* Where the section would start but for its alignment. */
static uint64_t choose_address(struct worker *worker, struct layout *layout,
                               const struct planned_output *plan, const struct region_state *region)
{
    const struct engine *engine = layout->engine;
    if (plan->given_address.is_set)
        return plan->given_address.value;
    if (plan->statement->address)
        return evaluate_address(worker, layout, plan->statement->address);
    if (plan->statement->follows_overlay)
        return engine->overlaid->address;
    if (plan->members.count && !(plan->members.any_flags & SHF_ALLOC))
        return 0;
    bool follows_zeros = is_thread_zeros(plan->type, plan->flags) && engine->previous &&
                         is_thread_zeros(engine->previous->type, engine->previous->flags);
    return follows_zeros ? engine->previous->address + engine->previous->size : region->next;
}

/* With no word from the script, a section is loaded as far from where it runs as the last in its region. */
static uint64_t choose_load_address(struct worker *worker, struct layout *layout,
                                    const struct planned_output *plan, const struct region_state *region,
                                    uint64_t padding, uint64_t given_alignment)
{
    const struct engine *engine = layout->engine;
    const struct output_statement *statement = plan->statement;
    if (statement->load_address)
        return evaluate_address(worker, layout, statement->load_address);
    if (plan->load_region && statement->aligns_with_input)
        return plan->load_region->next + padding;
    if (plan->load_region)
        return round_up(plan->load_region->next, plan->load_region == region && !has_address(plan)
                                                     ? plan->alignment
                                                     : given_alignment);
    if (statement->follows_overlay)
        return engine->overlaid->load_address + engine->overlaid->size;
    if (!region->last || !(plan->flags & SHF_ALLOC) || plan->address < region->last->address)
        return plan->address;
    uint64_t distance = region->last->load_address - region->last->address;
    return round_up(plan->address + distance, has_address(plan) ? given_alignment : plan->alignment);
}

static void fill_region(struct region_state *region, const struct planned_output *plan, uint64_t start,
                        uint64_t end)
{
    region->next = end;
    if (!region->excess && end != start && (start < region->origin || end - region->origin > region->length))
        region->excess = plan;
}

/* Moves dot and the regions past a section. An overlay takes the room of its largest section. */
static void finish_output(struct engine *engine, struct planned_output *plan, struct region_state *region)
{
    const struct output_statement *statement = plan->statement;
    if (is_thread_zeros(plan->type, plan->flags))
        engine->dot = plan->address;
    if (statement->is_overlay) {
        engine->overlay_end = max_u64(engine->dot, statement->follows_overlay ? engine->overlay_end : 0);
        engine->dot = engine->overlay_end;
        engine->overlaid = plan;
    }
    if (!plan->is_kept || !(plan->flags & SHF_ALLOC))
        return;
    fill_region(region, plan, plan->address, engine->dot);
    if (plan->load_region && plan->load_region != region && plan->type != SHT_NOBITS)
        fill_region(plan->load_region, plan, plan->load_address, plan->load_address + plan->size);
    if (!plan->load_region)
        region->last = plan;
    engine->previous = plan;
}

static void run_output(struct worker *worker, struct layout *layout, struct planned_output *plan)
{
    struct engine *engine = layout->engine;
    const struct output_statement *statement = plan->statement;
    uint64_t outer_dot = engine->dot;
    uint64_t given_alignment = evaluate_alignment(worker, layout, statement->alignment);
    uint64_t member_alignment = evaluate_alignment(worker, layout, statement->member_alignment);
    uint64_t alignment = max_u64((uint64_t)1 << plan->members.alignment_shift, member_alignment);
    plan->alignment = max_u64(alignment, given_alignment);

    struct region_state *region = choose_region(worker, engine, plan);
    uint64_t start = choose_address(worker, layout, plan, region);
    bool is_exact = has_address(plan) || statement->follows_overlay;
    plan->address = plan->is_kept ? round_up(start, is_exact ? given_alignment : plan->alignment) : start;
    plan->start_round = engine->round;
    plan->load_address =
        choose_load_address(worker, layout, plan, region, plan->address - start, given_alignment);

    engine->current = plan;
    engine->dot = plan->address;
    run_body(worker, layout, plan, member_alignment);
    engine->current = &engine->absolute;
    plan->size = engine->dot - plan->address;
    plan->end_round = engine->round;
    finish_output(engine, plan, region);
    bool is_elsewhere = !(plan->flags & SHF_ALLOC) && !statement->is_unallocated;
    if (!statement->is_overlay && (!plan->is_kept || is_elsewhere))
        engine->dot = outer_dot;
}

static void start_round(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    engine->round++;
    engine->dot = 0;
    engine->previous = NULL;
    engine->data_segment = engine->relro_end = (struct optional){0};
    engine->anywhere = (struct region_state){.length = UINT64_MAX};
    engine->guess_count = engine->faults.count = 0;
    engine->guesses_differ = false;
    for (uint32_t at = 0; at < engine->script->regions.count; at++) {
        const struct memory_region *region = &engine->script->regions.items[at];
        uint64_t origin = evaluate_address(worker, layout, region->origin);
        uint64_t length = evaluate_address(worker, layout, region->length);
        engine->regions[at] = (struct region_state){origin, length, origin, .round = engine->round};
    }
}

static void publish_outputs(struct layout *layout)
{
    for (uint32_t index = 1; index < layout->outputs.count; index++) {
        struct output_section *output = &layout->outputs.items[index];
        const struct planned_output *plan = layout->engine->output_plans.items[index];
        if (!plan) {
            output->size = section_at(layout, output->members.items[0])->size;
            continue;
        }
        output->address = plan->address;
        output->load_address = plan->load_address;
        output->size = plan->size;
        /* An address that the script dictates may be less aligned than the contents are. */
        output->alignment =
            plan->address % plan->alignment ? plan->address & -plan->address : plan->alignment;
    }
}

static void run_round(struct worker *worker, struct layout *layout)
{
    start_round(worker, layout);
    for (const struct step *step = layout->engine->steps.first; step; step = step->next) {
        if (step->plan)
            run_output(worker, layout, step->plan);
        else if (!step_is(step, STATEMENT_OUTPUT))
            run_statement(worker, layout, step->statement);
    }
    publish_outputs(layout);
    if (!makes_object(layout->link))
        make_segments(worker, layout);
    if (layout->engine->is_estimate)
        return;
    FOR_EACH (pair, &layout->folded) {
        const struct section *survivor = section_at(layout, (uint32_t)pair->value);
        section_at(layout, (uint32_t)pair->key)->address = survivor->address;
        section_at(layout, (uint32_t)pair->key)->output = survivor->output;
    }
    set_builtin_anchors(layout);
}

/* SIZEOF_HEADERS depends on the number of segments, and that on addresses. The default layout would rather
 * waste a few bytes than take another round. */
static bool headers_changed(struct layout *layout, unsigned rounds_done)
{
    struct engine *engine = layout->engine;
    bool may_shrink = engine->script->replaces_default && rounds_done < SHRINKING_ROUNDS;
    if (!engine->script->uses_header_size || layout->segments.count == engine->header_count ||
        (layout->segments.count < engine->header_count && !may_shrink))
        return false;
    engine->header_count = layout->segments.count;
    return true;
}

void assign_addresses(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    if (!engine->round && engine->script->uses_header_size) {
        engine->is_estimate = true;
        engine->header_count = ESTIMATED_SEGMENTS;
        run_round(worker, layout);
        engine->is_estimate = false;
        engine->header_count = layout->segments.count;
    }
    engine->first_round = engine->round + 1;
    for (unsigned done = 1, fresh = 1; done <= ROUND_LIMIT; done++) {
        run_round(worker, layout);
        if (headers_changed(layout, done))
            fresh = done + 1;
        else if (!engine->guess_count || (done > fresh && !engine->guesses_differ))
            return;
    }
    engine->faults.count = 0;
    add_fault(worker, engine, LNK_ERROR_SCRIPT, engine->unsettled,
              "the script does not converge: this value still changes after %d rounds", ROUND_LIMIT);
}
