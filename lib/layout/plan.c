/* Turns the script's statements into the steps of a plan, and describes its output sections. */
#include "layout/plan.h"

#include "base/diagnostic.h"

struct planned_output *find_plan(const struct engine *engine, const char *name)
{
    uint32_t index = name_map_find(&engine->plan_names, name, strlen(name));
    return index == NAME_ABSENT ? NULL : engine->plans.items[index];
}

static struct region_state *find_region(struct worker *worker, struct engine *engine, const char *name,
                                        struct script_place place)
{
    if (!name)
        return NULL;
    uint32_t index = name_map_find(&engine->script->region_names, name, strlen(name));
    if (index == NAME_ABSENT)
        fail_in_script(worker, LNK_ERROR_SCRIPT, place, "memory region %s has not been declared", name);
    return &engine->regions[index];
}

struct planned_output *add_plan(struct worker *worker, struct engine *engine,
                                const struct output_statement *statement)
{
    struct planned_output *plan = NEW(worker, struct planned_output);
    plan->name = statement->name;
    plan->statement = statement;
    plan->members.all_flags = UINT16_MAX;
    plan->region = find_region(worker, engine, statement->region, statement->place);
    plan->load_region = find_region(worker, engine, statement->load_region, statement->place);
    if (!plan->region && !statement->address)
        plan->region = plan->load_region;
    name_map_intern(worker, &engine->plan_names, plan->name, strlen(plan->name), engine->plans.count);
    PUSH(worker, &engine->plans, plan);
    return plan;
}

static struct step *add_step(struct worker *worker, struct step_list *list, const struct statement *statement)
{
    struct step *step = NEW(worker, struct step);
    step->statement = statement;
    append_step(list, step);
    return step;
}

struct step *add_run(struct worker *worker, struct engine *engine, struct planned_output *plan)
{
    struct step *step = add_step(worker, &plan->steps, NULL);
    step->rule = engine->runs.count;
    PUSH(worker, &engine->runs, (struct run){plan});
    return step;
}

/* A data command becomes a section of the linker's own, whose bytes each round writes. */
static void add_data(struct worker *worker, struct layout *layout, struct planned_output *plan,
                     const struct statement *statement)
{
    struct step *step = add_run(worker, layout->engine, plan);
    step->statement = statement;
    bool is_text = statement->kind == STATEMENT_TEXT;
    struct synthetic data = {.name = plan->name, .type = SHT_PROGBITS, .flags = SHF_ALLOC, .alignment = 1};
    uint32_t id =
        add_synthetic(worker, layout, data, is_text ? statement->expression->number : statement->index);
    section_at(layout, id)->data = is_text ? (const uint8_t *)statement->expression->name : step->data;
    section_at(layout, id)->rule = step->rule;
    layout->engine->runs.items[step->rule].count = 1;
    plan->members.has_data = true;
}

/* An assignment to dot keeps an empty section, unless it is in a form that scripts use to say "only if there
 * is something here": ". = 0", ". = . + 0" and ". = ALIGN(. != 0 ? n : 1)". */
static bool reserves_room(const struct expression *value)
{
    if (value->operation == OP_ADD && value->operands[0]->operation == OP_DOT)
        value = value->operands[1];
    else if (value->operation == OP_ALIGN_DOT)
        return value->operands[0]->operation != OP_CHOOSE;
    return value->operation != OP_NUMBER || value->number;
}

static void add_body(struct worker *worker, struct layout *layout, struct planned_output *plan,
                     const statement_vector *body)
{
    FOR_EACH (statement, body) {
        if (statement->kind == STATEMENT_DATA || statement->kind == STATEMENT_TEXT) {
            add_data(worker, layout, plan, statement);
            continue;
        }
        struct step *step = add_step(worker, &plan->steps, statement);
        if (statement->kind == STATEMENT_INPUTS) {
            step->rule = statement->index + 1;
            layout->engine->runs.items[step->rule].plan = plan;
        }
        plan->moves_dot |= statement->kind == STATEMENT_DOT && reserves_room(statement->expression);
    }
}

static bool is_writable_match(const struct layout *layout, uint32_t first_rule, uint32_t last_rule)
{
    FOR_EACH (section, &layout->sections)
        if (section->rule >= first_rule && section->rule <= last_rule && section_is_live(section) &&
            section->flags & SHF_WRITE)
            return true;
    return false;
}

/* Decides ONLY_IF_RO or ONLY_IF_RW. If it fails, the sections go to whichever rules are next to match. */
static bool meets_constraint(struct layout *layout, const struct output_statement *output)
{
    uint32_t first = UINT32_MAX, last = 0;
    FOR_EACH (statement, &output->body)
        if (statement->kind == STATEMENT_INPUTS) {
            last = statement->index + 1;
            first = (uint32_t)min_u64(first, last);
        }
    if (is_writable_match(layout, first, last) == (output->constraint == CONSTRAINT_WRITABLE))
        return true;
    for (uint32_t rule = first; rule <= last; rule++)
        layout->engine->runs.items[rule].is_disabled = true;
    FOR_EACH (section, &layout->sections)
        if (section->rule >= first && section->rule <= last && section_is_live(section))
            section->rule = match_section(layout, section).rule;
    return false;
}

void make_plan(struct worker *worker, struct layout *layout)
{
    struct engine *engine = layout->engine;
    engine->regions = NEW_ARRAY(worker, struct region_state, engine->script->regions.count);
    engine->variables = NEW_ARRAY(worker, struct variable, layout->link->linker_symbols.count);
    engine->current = &engine->absolute;
    FOR_EACH (statement, &engine->script->statements) {
        const struct output_statement *output = statement->output;
        if (!output || output->is_discard || (output->constraint && !meets_constraint(layout, output))) {
            add_step(worker, &engine->steps, statement);
        } else {
            /* A second description of a section adds to the first. */
            struct planned_output *plan = find_plan(engine, output->name);
            if (!plan) {
                plan = add_plan(worker, engine, output);
                add_step(worker, &engine->steps, statement)->plan = plan;
            }
            add_body(worker, layout, plan, &output->body);
        }
    }
}

static uint32_t choose_type(const struct planned_output *plan)
{
    const struct summary *members = &plan->members;
    if (plan->statement->is_unloaded || (members->all_flags & SECTION_ZEROED && !members->has_data))
        return members->count || plan->moves_dot || members->has_data ? SHT_NOBITS : SHT_PROGBITS;
    if (strings_equal(plan->name, ".init_array"))
        return SHT_INIT_ARRAY;
    if (strings_equal(plan->name, ".fini_array"))
        return SHT_FINI_ARRAY;
    bool is_uniform = members->count && members->all_flags & SECTION_TYPED;
    return is_uniform && members->type != ELF_SECTION_UNWIND ? members->type : SHT_PROGBITS;
}

static uint64_t choose_flags(const struct layout *layout, const struct planned_output *plan)
{
    const struct summary *members = &plan->members;
    uint64_t flags = members->any_flags & (SHF_WRITE | SHF_ALLOC | SHF_EXECINSTR | SHF_TLS);
    if (!members->count)
        flags = members->has_data ? SHF_ALLOC : plan->moves_dot ? SHF_ALLOC | SHF_WRITE : 0;
    else if (!members->mixes_entries && !members->has_data && !plan->moves_dot)
        flags |= members->all_flags & (SHF_MERGE | SHF_STRINGS);
    if (members->count && members->all_flags & SECTION_LARGE && layout->arch->machine == EM_X86_64)
        flags |= ELF_FLAG_X86_64_LARGE;
    if (members->has_info_link)
        flags |= SHF_INFO_LINK;
    if (layout->settings->magic == MAGIC_WRITABLE && flags & SHF_EXECINSTR)
        flags |= SHF_WRITE;
    if (plan->statement->is_read_only)
        flags &= ~(uint64_t)SHF_WRITE;
    if (plan->statement->is_unallocated)
        flags &= ~(uint64_t)SHF_ALLOC;
    return flags;
}

/* Tools such as eu-elflint accept RISC-V's global pointer only in relation to .sdata, even an empty one. */
static bool holds_global_pointer(const struct layout *layout, const struct planned_output *plan)
{
    if (layout->link->script->replaces_default || !strings_equal(plan->name, ".sdata"))
        return false;
    const struct link *link = layout->link;
    FOR_EACH (statement, &plan->statement->body)
        if (statement->kind == STATEMENT_SYMBOL &&
            find_script_symbol(link, link->script->symbols.items[statement->index].name))
            return true;
    return false;
}

void describe_plan(struct worker *worker, struct layout *layout, struct planned_output *plan)
{
    const struct summary *members = &plan->members;
    plan->type = choose_type(plan);
    if (plan->statement->type)
        plan->type = (uint32_t)evaluate_address(worker, layout, plan->statement->type);
    plan->flags = choose_flags(layout, plan);
    if (plan->type == SHT_NOBITS && plan->statement->is_unallocated)
        plan->type = SHT_PROGBITS;

    /* Empty sections are still needed by thread-local symbols, __start_ symbols and emitted relocations. */
    bool keeps_empty = plan->flags & SHF_TLS || plan->name[0] != '.' || layout->settings->emit_relocations;
    plan->is_kept =
        members->has_size || members->has_data || plan->moves_dot || (members->count && keeps_empty);
    if (!plan->is_kept && holds_global_pointer(layout, plan)) {
        plan->is_kept = true;
        plan->flags = SHF_ALLOC | SHF_WRITE;
    }
}
