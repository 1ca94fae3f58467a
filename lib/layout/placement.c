/* Placement: makes the output sections and lists their members. One pass over the sections counts them by
 * rule, and a second drops each into its slot. */
#include "layout/plan.h"

#include "base/diagnostic.h"

static bool is_placed(const struct section *section)
{
    return section_is_live(section) && section->kind != SECTION_ANCHOR;
}

static void match_own_sections(struct layout *layout)
{
    for (uint32_t id = layout->first_anchor; id < layout->sections.count; id++) {
        struct section *section = section_at(layout, id);
        if (is_placed(section))
            section->rule = match_section(layout, section).rule;
    }
}

/* Types and entry sizes are in the headers, which are read only while all members so far have had one. */
static void summarize_entries(const struct layout *layout, struct summary *summary,
                              const struct section *section)
{
    uint64_t entry_size = section_entry_size(layout, section);
    uint32_t type = section_type(layout, section);
    summary->mixes_entries |= summary->count && summary->entry_size != entry_size;
    summary->entry_size = entry_size;
    summary->type = summary->count && summary->type != type ? SHT_PROGBITS : type;
    if (section->kind == SECTION_SYNTHETIC)
        summary->has_info_link |= (layout->synthetics.items[section->detail].flags & SHF_INFO_LINK) != 0;
}

ALWAYS_INLINE void summarize(const struct layout *layout, struct summary *summary,
                             const struct section *section)
{
    summary->any_flags |= section->flags;
    summary->all_flags &= section->flags;
    if (summary->all_flags & (SHF_MERGE | SECTION_TYPED) || section->kind == SECTION_SYNTHETIC)
        summarize_entries(layout, summary, section);
    else
        summary->mixes_entries = true;
    summary->has_size |=
        section->size || section->kind == SECTION_SYNTHETIC || section->kind == SECTION_MERGED;
    summary->alignment_shift = (uint8_t)max_u64(summary->alignment_shift, section->alignment_shift);
    summary->count++;
}

/* Sections from `end` on are data commands, which their rules have counted already. */
static void count_members(struct worker *worker, struct layout *layout, uint32_t end)
{
    struct engine *engine = layout->engine;
    for (struct section *section = section_at(layout, 1); section < section_at(layout, end); section++) {
        if (!is_placed(section))
            continue;
        if (UNLIKELY(section->rule == RULE_ORPHAN))
            section->rule = adopt_orphan(worker, layout, section);
        struct run *run = &engine->runs.items[section->rule];
        if (UNLIKELY(!run->plan)) {
            STORE(section->state, SECTION_DISCARDED);
            continue;
        }
        run->count++;
        summarize(layout, &run->plan->members, section);
    }
}

static void add_output(struct worker *worker, struct layout *layout, struct planned_output *plan,
                       struct output_section output)
{
    PUSH(worker, &layout->outputs, output);
    PUSH(worker, &layout->engine->output_plans, plan);
}

static void keep_plan(struct worker *worker, struct layout *layout, struct planned_output *plan)
{
    struct output_section output = {.name = plan->name, .type = plan->type, .flags = plan->flags};
    if (!plan->members.mixes_entries)
        output.entry_size = plan->members.entry_size;
    if (plan->type == SHT_INIT_ARRAY || plan->type == SHT_FINI_ARRAY || plan->type == SHT_PREINIT_ARRAY)
        output.entry_size = sizeof(uint64_t);
    uint32_t count = 0;
    for (const struct step *step = plan->steps.first; step; step = step->next)
        if (step->rule) {
            layout->engine->runs.items[step->rule].first = count;
            count += layout->engine->runs.items[step->rule].count;
        }
    RESERVE(worker, &output.members, count);
    output.members.count = count;
    plan->output = layout->outputs.count;
    add_output(worker, layout, plan, output);
}

/* The thread-local block is aligned as a whole, so its first section takes the largest alignment. */
static void align_thread_data(const struct engine *engine)
{
    struct planned_output *first = NULL;
    FOR_EACH (item, &engine->output_plans) {
        struct planned_output *plan = *item;
        if (!plan || !(plan->flags & SHF_TLS))
            continue;
        first = first ? first : plan;
        first->members.alignment_shift =
            (uint8_t)max_u64(first->members.alignment_shift, plan->members.alignment_shift);
    }
}

/* A section that says nothing of where it is loaded, and runs in the same region as the one before it, is
 * loaded in the same region too. */
static void inherit_load_regions(const struct engine *engine)
{
    const struct planned_output *previous = NULL;
    for (const struct step *step = engine->steps.first; step; step = step->next) {
        struct planned_output *plan = step->plan;
        if (!plan)
            continue;
        if (previous && plan->region == previous->region && !plan->load_region && !plan->statement->address &&
            !plan->statement->load_address)
            plan->load_region = previous->load_region;
        previous = plan;
    }
}

/* What lies in an output that is not kept counts as part of the loaded one before it, or else the first. */
static void make_outputs(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    RESERVE(worker, &layout->outputs, engine->plans.count + 8);
    add_output(worker, layout, NULL, (struct output_section){.name = ""});
    uint32_t neighbour = 1;
    for (const struct step *step = engine->steps.first; step; step = step->next) {
        if (!step->plan)
            continue;
        step->plan->output = neighbour;
        if (step->plan->is_kept)
            keep_plan(worker, layout, step->plan);
        if (step->plan->flags & SHF_ALLOC)
            neighbour = step->plan->output;
    }
    align_thread_data(engine);
}

/* The members of outputs that are not kept are listed too, for they need addresses. */
static void list_members(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    struct slot {
        uint32_t *next;
        uint32_t output;
    } *slots = NEW_ARRAY(worker, struct slot, engine->runs.count);
    for (uint32_t rule = 0; rule < engine->runs.count; rule++) {
        struct run *run = &engine->runs.items[rule];
        if (!run->count)
            continue;
        slots[rule].output = run->plan->output < layout->outputs.count ? run->plan->output : 0;
        if (run->plan->is_kept)
            slots[rule].next = layout->outputs.items[run->plan->output].members.items + run->first;
        else
            slots[rule].next = run->empty_members = NEW_ARRAY(worker, uint32_t, run->count);
    }
    for (uint32_t id = 1; id < layout->sections.count; id++) {
        struct section *section = section_at(layout, id);
        if (!is_placed(section))
            continue;
        struct slot *slot = &slots[section->rule];
        *slot->next++ = id;
        section->output = slot->output;
    }
}

void place_sections(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    match_own_sections(layout);
    uint32_t section_count = layout->sections.count;
    make_plan(worker, layout);
    count_members(worker, layout, section_count);
    FOR_EACH (plan, &engine->plans)
        describe_plan(worker, layout, *plan);
    FOR_EACH (start, &layout->settings->section_starts) {
        struct planned_output *plan = find_plan(engine, start->name);
        if (plan)
            plan->given_address = (struct optional){true, start->address};
    }
    insert_orphans(worker, engine);
    inherit_load_regions(engine);
    make_outputs(worker, layout);
    list_members(worker, layout);
    order_members(worker, layout);
}

void append_output_section(struct worker *worker, struct layout *layout, uint32_t section)
{
    const struct synthetic *synthetic = synthetic_at(layout, section);
    struct output_section output = {
        .name = synthetic->name,
        .type = synthetic->type,
        .flags = synthetic->flags,
        .alignment = max_u64(synthetic->alignment, 1),
        .entry_size = synthetic->entry_size,
    };
    PUSH(worker, &output.members, section);
    section_at(layout, section)->output = layout->outputs.count;
    add_output(worker, layout, NULL, output);
}

void place_section_beside(struct worker *worker, struct layout *layout, uint32_t section, uint32_t neighbour,
                          bool is_before)
{
    struct section *added = section_at(layout, section);
    added->rule = section_at(layout, neighbour)->rule;
    added->output = section_at(layout, neighbour)->output;
    struct run *run = &layout->engine->runs.items[added->rule];
    run->count++;
    struct summary *summary = &run->plan->members;
    summary->alignment_shift = (uint8_t)max_u64(summary->alignment_shift, added->alignment_shift);

    id_vector *members = &layout->outputs.items[added->output].members;
    RESERVE(worker, members, 1);
    uint32_t at = members->count++;
    for (; members->items[at - 1] != neighbour; at--)
        members->items[at] = members->items[at - 1];
    members->items[at - 1] = is_before ? section : neighbour;
    members->items[at] = is_before ? neighbour : section;
}
