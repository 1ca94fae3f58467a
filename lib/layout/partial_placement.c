/* Placement in an object. Each member of a group stays a section of its own, so that the next link can drop
 * it. A script's rules may take any other, and those that are left are joined by name. */
#include "layout/partial.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "layout/plan.h"

/* Sections that differ in these flags stay apart even if they have one name. */
#define PARTING_FLAGS ((uint64_t)SHF_ALLOC | SHF_TLS | SHF_LINK_ORDER | SHF_EXCLUDE | ELF_FLAG_RETAIN)

#define OUTPUT_TO_COME UINT32_MAX

enum {
    SECTIONS_PER_RUN = 64,
    LOOKAHEAD = 16
};

struct placer {
    struct layout *layout;
    _Atomic uint64_t *slots; /* Half a hash, above the first section of each output that is joined by name. */
    uint64_t slot_count;
    group_vector *groups; /* For each file. */
};

static uint64_t full_flags(const struct layout *layout, const struct section *section)
{
    uint64_t flags =
        section->index ? section_header(layout, section)->flags : section->flags & SECTION_ELF_FLAGS;
    return flags & ~(uint64_t)(SHF_COMPRESSED | SHF_GROUP | SHF_INFO_LINK);
}

static bool has_script(const struct layout *layout)
{
    return layout->link->script->statements.count > 0;
}

/* Returns the index of the first. */
static uint32_t add_outputs(struct worker *worker, struct layout *layout, uint32_t count)
{
    RESERVE(worker, &layout->outputs, count);
    RESERVE(worker, &layout->engine->output_plans, count);
    layout->engine->output_plans.count += count;
    layout->outputs.count += count;
    return layout->outputs.count - count;
}

static void start_output(const struct layout *layout, uint32_t index, const struct section *section,
                         uint64_t flags)
{
    layout->outputs.items[index] =
        (struct output_section){section_name(layout, section), section_type(layout, section), flags,
                                .alignment = 1, .entry_size = section_entry_size(layout, section)};
}

/* The next link may merge the output only if it is nothing but whole entries of one kind. */
static void add_member(struct worker *worker, const struct layout *layout, uint32_t index,
                       struct section *section, uint64_t flags)
{
    const uint64_t merging = SHF_MERGE | SHF_STRINGS;
    struct output_section *output = &layout->outputs.items[index];
    uint64_t entry_size = section_entry_size(layout, section),
             alignment = (uint64_t)1 << section->alignment_shift;
    if (entry_size != output->entry_size)
        output->entry_size = 0;
    if (output->flags & merging &&
        (output->entry_size == 0 || (flags ^ output->flags) & merging || section->relocation_count > 0 ||
         section->size % entry_size != 0 || (entry_size % alignment != 0 && alignment % entry_size != 0)))
        output->flags &= ~merging;
    output->flags |= flags & ~merging;
    uint32_t type = section_type(layout, section);
    if (type != SHT_NOBITS && (output->type == SHT_NOBITS || output->type == SHT_PROGBITS))
        output->type = type;
    output->alignment = max_u64(output->alignment, alignment);
    section->output = index;
    PUSH(worker, &output->members, section_id(layout, section));
}

static bool awaits_place(const struct section *section)
{
    return section_is_live(section) && section->output == 0 && section->kind != SECTION_COMMON &&
           section->kind != SECTION_ANCHOR;
}

static void read_group(struct worker *worker, const struct placer *placer, const struct placed_file *placed,
                       const struct elf_section *header)
{
    const struct layout *layout = placer->layout;
    struct bytes words = elf_contents(&placed->file->elf, header);
    struct kept_group group = {0};
    for (size_t offset = 4; offset + 4 <= words.size; offset += 4) {
        uint32_t index = read32(words.data + offset);
        if (index >= placed->file->elf.section_count)
            fail_in_input(worker, &placed->file->input,
                          "a section group names a section that does not exist");
        struct section *section = section_at(layout, placed->section_ids[index]);
        if (awaits_place(section)) {
            section->output = OUTPUT_TO_COME;
            PUSH(worker, &group.members, placed->section_ids[index]);
        }
    }
    if (group.members.count == 0)
        return;
    if (header->info >= placed->symbol_count)
        fail_in_input(worker, &placed->file->input, "a section group has no signature");
    group.flags = read32(words.data);
    group.signature = target_id(placed, header->info);
    group.needs_own_symbol =
        header->info < placed->first_global || layout->targets[group.signature].traits & TARGET_DEAD;
    PUSH(worker, &placer->groups[placed->file->id], group);
}

static void read_groups(struct worker *worker, void *context, uint32_t id)
{
    const struct placer *placer = context;
    const struct file *file = placer->layout->files[id].file;
    for (uint32_t index = 1, seen = 0; seen < file->elf.group_count && index < file->elf.section_count;
         index++) {
        if (file->elf.sections[index].type != SHT_GROUP)
            continue;
        seen++;
        if (!file->dropped || !file->dropped[index])
            read_group(worker, placer, &placer->layout->files[id], &file->elf.sections[index]);
    }
}

static void place_members(struct worker *worker, void *context, uint32_t file)
{
    const struct placer *placer = context;
    const struct layout *layout = placer->layout;
    FOR_EACH (group, &placer->groups[file]) {
        uint32_t output = section_at(layout, group->section)->output;
        FOR_EACH (id, &group->members) {
            struct section *section = section_at(layout, *id);
            uint64_t flags = full_flags(layout, section) | SHF_GROUP;
            start_output(layout, ++output, section, flags);
            add_member(worker, layout, output, section, flags);
        }
    }
}

static void place_groups(struct worker *worker, struct placer *placer)
{
    struct layout *layout = placer->layout;
    const struct link *link = layout->link;
    parallel_for(worker, link->files.count, link->section_total * 20, read_groups, placer);
    for (uint32_t file = 0; file < link->files.count; file++) {
        FOR_EACH (group, &placer->groups[file]) {
            group->section =
                add_synthetic(worker, layout, (struct synthetic){".group", SHT_GROUP, 0, 4, 4}, 0);
            append_output_section(worker, layout, group->section);
            add_outputs(worker, layout, group->members.count);
        }
    }
    parallel_for(worker, link->files.count, (uint64_t)layout->outputs.count * 50, place_members, placer);
}

/* The section that one with SHF_LINK_ORDER describes. */
static struct section *described_section(const struct layout *layout, const struct section *section)
{
    return section_at(layout,
                      layout->files[section->file].section_ids[section_header(layout, section)->link]);
}

static uint32_t described_output(const struct layout *layout, const struct section *section)
{
    return described_section(layout, section)->output;
}

/* An output can describe only one other. */
static bool belong_together(const struct layout *layout, const struct section *left,
                            const struct section *right)
{
    return !((full_flags(layout, left) ^ full_flags(layout, right)) & PARTING_FLAGS) &&
           strings_equal(section_name(layout, left), section_name(layout, right)) &&
           (!(left->flags & SHF_LINK_ORDER) ||
            described_output(layout, left) == described_output(layout, right));
}

static uint32_t hash_section(const struct layout *layout, const struct section *section)
{
    const char *name = section_name(layout, section);
    return (uint32_t)hash_bytes(name, strlen(name)) +
           (section->flags & SHF_LINK_ORDER ? described_output(layout, section) * XXH_PRIME32_1 : 0);
}

static uint64_t home_slot(const struct placer *placer, uint64_t hash)
{
    return hash * placer->slot_count >> 32;
}

/* Until it is placed, a section's address holds its hash, and then the index of its slot. */
static void find_slot(const struct placer *placer, struct section *section)
{
    uint64_t ours = section->address << 32 | section_id(placer->layout, section);
    for (uint64_t index = home_slot(placer, section->address);; index = (index + 1) % placer->slot_count) {
        uint64_t slot = 0;
        if (!(slot = LOAD(placer->slots[index])) &&
            atomic_compare_exchange_strong(&placer->slots[index], &slot, ours))
            slot = ours;
        if (slot == ours ||
            (slot >> 32 == ours >> 32 &&
             belong_together(placer->layout, section, section_at(placer->layout, (uint32_t)slot)))) {
            atomic_min_u64(&placer->slots[index], ours);
            section->address = index;
            return;
        }
    }
}

static bool is_joined_early(const struct section *section)
{
    return awaits_place(section) && !(section->flags & SHF_LINK_ORDER);
}

static void find_slots(struct worker *worker, void *context, uint32_t run)
{
    (void)worker;
    const struct placer *placer = context;
    const struct layout *layout = placer->layout;
    struct section *first = section_at(layout, run * SECTIONS_PER_RUN),
                   *end = first + min_u64(SECTIONS_PER_RUN, layout->sections.count - run * SECTIONS_PER_RUN);
    for (struct section *section = first; section < end; section++) {
        if (is_joined_early(section)) {
            section->address = hash_section(layout, section);
            __builtin_prefetch(&placer->slots[home_slot(placer, section->address)]);
        }
    }
    for (struct section *section = first; section < end; section++)
        if (is_joined_early(section))
            find_slot(placer, section);
}

static void place_by_slot(struct worker *worker, const struct placer *placer, struct section *section)
{
    struct layout *layout = placer->layout;
    uint64_t flags = full_flags(layout, section);
    const struct section *first = section_at(layout, (uint32_t)LOAD(placer->slots[section->address]));
    uint32_t output = first == section ? add_outputs(worker, layout, 1) : first->output;
    if (first == section)
        start_output(layout, output, section, flags);
    section->address = 0;
    add_member(worker, layout, output, section, flags);
}

/* What a section describes may describe another in turn, so a chain of them is placed from its far end. */
static void place_chain(struct worker *worker, const struct placer *placer, struct section *section)
{
    const struct layout *layout = placer->layout;
    id_vector chain = {0};
    for (; awaits_place(section); section = described_section(layout, section)) {
        section->output = OUTPUT_TO_COME;
        PUSH(worker, &chain, section_id(layout, section));
    }
    while (chain.count > 0) {
        section = section_at(layout, chain.items[--chain.count]);
        section->address = hash_section(layout, section);
        find_slot(placer, section);
        place_by_slot(worker, placer, section);
    }
}

/* Sections that describe others wait until those have their outputs. */
static void place_by_name(struct worker *worker, struct placer *placer)
{
    struct layout *layout = placer->layout;
    uint32_t count = layout->sections.count;
    placer->slot_count = (uint64_t)count + count / 2;
    placer->slots = NEW_SHARED_ARRAY(worker, _Atomic uint64_t, placer->slot_count);
    parallel_for(worker, (count + SECTIONS_PER_RUN - 1) / SECTIONS_PER_RUN, (uint64_t)count * 40, find_slots,
                 placer);
    id_vector describing = {0};
    for (uint32_t id = 1; id < count; id++) {
        const struct section *later = section_at(layout, (uint32_t)min_u64(id + LOOKAHEAD, count - 1));
        if (is_joined_early(later)) {
            __builtin_prefetch(&placer->slots[later->address]);
            __builtin_prefetch(section_header(layout, later));
        }
        if (is_joined_early(section_at(layout, id)))
            place_by_slot(worker, placer, section_at(layout, id));
        else if (awaits_place(section_at(layout, id)))
            PUSH(worker, &describing, id);
    }
    FOR_EACH (id, &describing)
        place_chain(worker, placer, section_at(layout, *id));
    give_back(worker, (void *)placer->slots, placer->slot_count * sizeof *placer->slots);
}

/* The engine places whatever is live, so the sections that are not the script's play dead meanwhile. */
static void place_by_script(struct worker *worker, struct layout *layout)
{
    id_vector hidden = {0};
    for (uint32_t id = 1; id < layout->sections.count; id++) {
        struct section *section = section_at(layout, id);
        if (!section_is_live(section) || section->kind == SECTION_ANCHOR)
            continue;
        if (section->kind == SECTION_COMMON || match_section(layout, section).rule == RULE_ORPHAN ||
            (!layout->settings->dissolves_groups && section->index &&
             section_header(layout, section)->flags & SHF_GROUP)) {
            PUSH(worker, &hidden, id);
            STORE(section->state, SECTION_DEAD);
        }
    }
    place_sections(worker, layout);
    FOR_EACH (id, &hidden)
        STORE(section_at(layout, *id)->state, SECTION_LIVE);
}

/* Growing the arrays would copy them, and one thread would bring in all their pages. Room that is not used is
 * never touched. Most sections become an output, with a table of relocations. */
static void make_room(struct worker *worker, struct layout *layout)
{
    uint32_t count = layout->sections.count, spare = layout->sections.capacity - count;
    RESERVE_SHARED(worker, &layout->outputs, layout->sections.capacity, count);
    RESERVE_SHARED(worker, &layout->synthetics, spare, count / 2);
}

static void add_null_output(struct worker *worker, struct layout *layout)
{
    add_outputs(worker, layout, 1);
    layout->outputs.items[0].name = "";
}

group_vector *place_in_object(struct worker *worker, struct layout *layout)
{
    struct placer placer = {layout, .groups = NEW_ARRAY(worker, group_vector, layout->link->files.count)};
    if (has_script(layout))
        place_by_script(worker, layout);
    else
        add_null_output(worker, layout);
    make_room(worker, layout);
    if (!layout->settings->dissolves_groups)
        place_groups(worker, &placer);
    place_by_name(worker, &placer);
    return placer.groups;
}

static void line_up_members(struct worker *worker, void *context, uint32_t index)
{
    const struct layout *layout = context;
    struct output_section *output = &layout->outputs.items[index];
    if (layout->engine->output_plans.items[index])
        return;
    FOR_EACH (id, &output->members) {
        struct section *section = section_at(layout, *id);
        section->address = align_up(output->size, (uint64_t)1 << section->alignment_shift);
        output->size = section->address + section->size;
        if (output->size > SECTION_SIZE_LIMIT)
            fail(worker, LNK_ERROR_LIMIT, "section %s would be larger than the limit of 1 TiB", output->name);
    }
}

/* Expressions may name symbols in any output, so each needs a plan. */
static void follow_script(struct worker *worker, struct layout *layout)
{
    for (uint32_t index = 1; index < layout->outputs.count; index++) {
        const struct output_section *output = &layout->outputs.items[index];
        struct planned_output **plan = &layout->engine->output_plans.items[index];
        if (*plan)
            continue;
        *plan = NEW(worker, struct planned_output);
        **plan = (struct planned_output){output->name, .output = index, .size = output->size,
                                         .alignment = output->alignment};
    }
    assign_addresses(worker, layout);
    check_addresses(worker, layout);
    FOR_EACH (section, &layout->sections)
        section->address -= layout->outputs.items[section->output].address;
    FOR_EACH (output, &layout->outputs)
        output->address = output->load_address = 0;
}

void assign_object_addresses(struct worker *worker, struct layout *layout)
{
    parallel_for(worker, layout->outputs.count, (uint64_t)layout->sections.count * 5, line_up_members,
                 layout);
    if (has_script(layout))
        follow_script(worker, layout);
}
