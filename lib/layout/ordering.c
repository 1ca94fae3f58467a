/* The order of sections within a run. It is link order, unless a rule sorts them, the user lists symbols, or
 * they must follow other sections. Each sort is stable, so the later ones take precedence. */
#include "layout/plan.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/name_sort.h"

#include <stdlib.h>

enum {
    LAST_PRIORITY = 65535,
    SORT_KEY_FILE = SORT_KEY_PRIORITY + 1,
    SORT_KEY_MEMBER,
};

struct sorter {
    struct worker *worker;
    struct layout *layout;
    uint32_t *members;
    uint32_t count;
    struct keyed *items; /* A key for each member. */
};

/* Rearranges the members by the keys in `items`. */
static void apply_keys(struct sorter *sorter, bool is_reversed)
{
    for (uint32_t at = 0; at < sorter->count; at++)
        sorter->items[at] =
            (struct keyed){is_reversed ? ~sorter->items[at].key : sorter->items[at].key, sorter->members[at]};
    sort_keyed(sorter->worker, sorter->items, sorter->count);
    for (uint32_t at = 0; at < sorter->count; at++)
        sorter->members[at] = (uint32_t)sorter->items[at].value;
}

static const char *name_for_sorting(const struct layout *layout, uint32_t id, unsigned key)
{
    const struct section *section = section_at(layout, id);
    const struct input *input = &section_file(layout, section)->input;
    if (key == SORT_KEY_MEMBER)
        return input->member ? input->member : "";
    return key == SORT_KEY_FILE ? input->name : section_name(layout, section);
}

/* Equal names get equal keys. */
static void rank_names(struct sorter *sorter, unsigned key)
{
    struct named *named = NEW_ARRAY(sorter->worker, struct named, sorter->count);
    for (uint32_t at = 0; at < sorter->count; at++)
        named[at] =
            (struct named){name_for_sorting(sorter->layout, sorter->members[at], key), &sorter->items[at]};
    sort_by_name(sorter->worker, named, sorter->count);
    uint64_t rank = 0;
    for (uint32_t at = 0; at < sorter->count; at++) {
        rank += at && !strings_equal(named[at - 1].name, named[at].name);
        ((struct keyed *)named[at].item)->key = rank;
    }
}

/* The number that ends the name. .ctors and .dtors run backwards, so theirs count down. */
static uint64_t init_priority(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return UINT64_MAX;
    uint64_t number = strtoull(dot + 1, NULL, 10);
    bool is_backwards = dot == name + 6 && (starts_with(name, ".ctors") || starts_with(name, ".dtors"));
    return is_backwards ? LAST_PRIORITY - min_u64(number, LAST_PRIORITY) : number;
}

static void sort_by(struct sorter *sorter, unsigned key, bool is_reversed)
{
    if (key == SORT_KEY_UNSET || key == SORT_KEY_NONE)
        return;
    if (key == SORT_KEY_NAME || key >= SORT_KEY_FILE)
        rank_names(sorter, key);
    else
        for (uint32_t at = 0; at < sorter->count; at++) {
            const struct section *section = section_at(sorter->layout, sorter->members[at]);
            sorter->items[at].key = key == SORT_KEY_ALIGNMENT
                                        ? UINT8_MAX - section->alignment_shift
                                        : init_priority(section_name(sorter->layout, section));
        }
    apply_keys(sorter, is_reversed);
}

static bool start_sorter(struct sorter *sorter, const struct run *run)
{
    if (run->count < 2 || !run->plan->is_kept)
        return false;
    sorter->members = sorter->layout->outputs.items[run->plan->output].members.items + run->first;
    sorter->count = run->count;
    sorter->items = NEW_ARRAY(sorter->worker, struct keyed, run->count);
    return true;
}

/* The pieces of .init and .fini form one function, and .eh_frame's records point at earlier ones. */
static bool must_keep_order(const struct run *run)
{
    const char *name = run->plan->name;
    return strings_equal(name, ".init") || strings_equal(name, ".fini") || strings_equal(name, ".eh_frame");
}

/* The sort-section option supplies the first key that the rule leaves open. */
static void sort_as_rule_says(struct sorter *sorter, const struct run *run, const struct input_rule *rule)
{
    static const uint8_t option_keys[] = {[SORT_SECTIONS_BY_NAME] = SORT_KEY_NAME,
                                          [SORT_SECTIONS_BY_ALIGNMENT] = SORT_KEY_ALIGNMENT};
    uint8_t keys[2] = {rule->sort_keys[0], rule->sort_keys[1]};
    uint8_t option =
        must_keep_order(run) ? SORT_KEY_UNSET : option_keys[sorter->layout->settings->section_sorting];
    if (!keys[0])
        keys[0] = option;
    else if (!keys[1] && (keys[0] == SORT_KEY_NAME || keys[0] == SORT_KEY_ALIGNMENT))
        keys[1] = option;
    if ((keys[0] <= SORT_KEY_NONE && !rule->sorts_files) || !start_sorter(sorter, run))
        return;
    sort_by(sorter, keys[1], rule->is_reversed);
    sort_by(sorter, keys[0], rule->is_reversed);
    if (rule->sorts_files) {
        sort_by(sorter, SORT_KEY_MEMBER, false);
        sort_by(sorter, SORT_KEY_FILE, false);
    }
}

/* Maps each symbol of the ordering file to its place there. */
static struct name_map read_symbol_order(struct worker *worker, const char *path)
{
    struct name_map order = {0};
    struct bytes text = skip_byte_order_mark(read_file(worker, path));
    const char *cursor = copy_bytes(worker, text.data, text.size);
    while (*(cursor += strspn(cursor, " \t\r\n"))) {
        size_t length = strcspn(cursor, " \t\r\n#");
        if (length)
            name_map_intern(worker, &order, cursor, length, order.count);
        cursor += strcspn(cursor, "\n");
    }
    return order;
}

/* For each section, how far its first listed symbol is from the end of the list; zero if it has none. */
static uint32_t *find_urgencies(struct worker *worker, const struct layout *layout)
{
    struct name_map order = read_symbol_order(worker, layout->settings->symbol_ordering_path);
    uint32_t *urgencies = NEW_ARRAY(worker, uint32_t, layout->sections.count);
    for (uint32_t id = 1; id < layout->link->files.count; id++) {
        const struct placed_file *placed = &layout->files[id];
        if (placed->file->kind != FILE_OBJECT)
            continue;
        for (uint32_t index = 1; index < placed->symbol_count; index++) {
            if (placed->file->elf.symbols[index].section == SHN_UNDEF)
                continue;
            const char *name = elf_symbol_name(&placed->file->elf, index);
            uint32_t place = name_map_find(&order, name, strlen(name));
            if (place == NAME_ABSENT)
                continue;
            uint32_t section = layout->targets[target_id(placed, index)].section;
            urgencies[section] = (uint32_t)max_u64(urgencies[section], order.count - place);
        }
    }
    FOR_EACH (pair, &layout->folded)
        urgencies[pair->value] = (uint32_t)max_u64(urgencies[pair->value], urgencies[pair->key]);
    return urgencies;
}

static void sort_by_symbols(struct sorter *sorter)
{
    const uint32_t *urgencies = find_urgencies(sorter->worker, sorter->layout);
    FOR_EACH (run, &sorter->layout->engine->runs) {
        if (!run->count || must_keep_order(run) || !start_sorter(sorter, run))
            continue;
        for (uint32_t at = 0; at < sorter->count; at++)
            sorter->items[at].key = urgencies[sorter->members[at]];
        apply_keys(sorter, true);
    }
}

/* For each section, its place among the members of all outputs. */
static uint32_t *number_members(struct worker *worker, const struct layout *layout)
{
    uint32_t *places = NEW_ARRAY(worker, uint32_t, layout->sections.count), count = 0;
    FOR_EACH (output, &layout->outputs)
        FOR_EACH (member, &output->members)
            places[*member] = ++count;
    FOR_EACH (pair, &layout->folded)
        places[pair->key] = places[pair->value];
    return places;
}

/* A section with SHF_LINK_ORDER follows the order of the sections that they describe (gABI, "Sections").
 * Any others in the same run come first. */
static void sort_by_links(struct sorter *sorter)
{
    const struct layout *layout = sorter->layout;
    const uint32_t *places = NULL;
    FOR_EACH (run, &layout->engine->runs) {
        if (!run->count || !(run->plan->members.any_flags & SHF_LINK_ORDER) || !start_sorter(sorter, run))
            continue;
        places = places ? places : number_members(sorter->worker, layout);
        for (uint32_t at = 0; at < sorter->count; at++) {
            const struct section *section = section_at(layout, sorter->members[at]);
            const struct placed_file *placed = &layout->files[section->file];
            const struct elf_section *header = section_header(layout, section);
            if (header && section->flags & SHF_LINK_ORDER && header->link < placed->file->elf.section_count)
                sorter->items[at].key = places[placed->section_ids[header->link]];
        }
        apply_keys(sorter, false);
    }
}

void order_members(struct worker *worker, struct layout *layout)
{
    const struct engine *engine = layout->engine;
    struct sorter sorter = {worker, layout};
    for (uint32_t index = 0; index < engine->script->rules.count; index++)
        if (engine->runs.items[index + 1].count > 1)
            sort_as_rule_says(&sorter, &engine->runs.items[index + 1], &engine->script->rules.items[index]);
    if (layout->settings->symbol_ordering_path)
        sort_by_symbols(&sorter);
    sort_by_links(&sorter);
}
