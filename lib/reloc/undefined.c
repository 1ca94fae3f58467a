/* An undefined symbol's message says who refers to it, from which source line, and what may have been meant.
 */
#include "reloc/undefined.h"

#include "base/diagnostic.h"
#include "bfd/source_line.h"
#include "model/symbol_table.h"
#include "reloc/scan.h"

#include <stdlib.h>
#include <strings.h>

enum {
    REFERENCES_SHOWN = 3,
    EXPLAINED_LIMIT = 20, /* Source lines and near misses are costly, so only the first few get them. */
};

struct missing {
    uint32_t symbol;
    uint32_t reference_count;
    const struct problem *references[REFERENCES_SHOWN];
    struct source_query sources[REFERENCES_SHOWN];
    const char *name;
    struct bytes stem; /* What its name shares with the same function under another signature or linkage. */
};

struct inquiry {
    const struct layout *layout;
    VECTOR(struct missing) missing;
    uint32_t explained_count;
    struct id_lists near_misses;
};

lnk_diagnostic locate_relocation(const struct layout *layout, const struct section *section,
                                 const struct elf_relocation *relocation)
{
    const struct input *input = &section_file(layout, section)->input;
    return (lnk_diagnostic){.file = input->name,
                            .member = input->member,
                            .section = section_name(layout, section),
                            .offset = relocation->offset};
}

static lnk_severity undefined_severity(const struct link *link)
{
    return link->settings.warn_unresolved ? LNK_SEVERITY_WARNING : recoverable_severity(link);
}

/* With no unwinder in the program, no personality routine is ever called. Unwind tables reach one directly,
 * or through a pointer that compilers name DW.ref.NAME. */
static bool is_unused_personality(const struct layout *layout, const struct section *section)
{
    if (section->kind != SECTION_FRAMES && !strstr(section_name(layout, section), ".DW.ref."))
        return false;
    const struct link *link = layout->link;
    return makes_program(link) && !link->interpreter &&
           !symbol_is_defined(symbol_at(link, find_symbol(link, "_Unwind_RaiseException")));
}

static void collect_missing(struct worker *worker, struct inquiry *inquiry)
{
    const struct layout *layout = inquiry->layout;
    uint32_t limit =
        layout->settings->warn_unresolved || layout->settings->noinhibit_exec ? 0 : worker->call->error_limit;
    uint32_t *numbers = NEW_ARRAY(worker, uint32_t, layout->target_count);
    FOR_EACH (problem, &layout->scan->problems) {
        if (problem->fault != FAULT_MISSING ||
            !(layout->targets[problem->target].traits & TARGET_UNDEFINED) ||
            (!numbers[problem->target] && limit != 0 && inquiry->missing.count > limit) ||
            is_unused_personality(layout, section_at(layout, problem->section)))
            continue;
        if (!numbers[problem->target]) {
            PUSH(worker, &inquiry->missing,
                 (struct missing){problem->target, .name = target_name(worker, layout, problem->target)});
            numbers[problem->target] = inquiry->missing.count;
        }
        struct missing *missing = &inquiry->missing.items[numbers[problem->target] - 1];
        if (missing->reference_count < REFERENCES_SHOWN)
            missing->references[missing->reference_count] = problem;
        missing->reference_count++;
    }
    inquiry->explained_count = (uint32_t)min_u64(inquiry->missing.count, EXPLAINED_LIMIT);
}

/* Reads each file's debug information once. */
static void find_sources(struct worker *worker, struct inquiry *inquiry)
{
    const struct layout *layout = inquiry->layout;
    struct keyed order[EXPLAINED_LIMIT * REFERENCES_SHOWN];
    struct source_query queries[EXPLAINED_LIMIT * REFERENCES_SHOWN];
    size_t count = 0;
    for (uint32_t index = 0; index < inquiry->explained_count * REFERENCES_SHOWN; index++) {
        const struct problem *problem =
            inquiry->missing.items[index / REFERENCES_SHOWN].references[index % REFERENCES_SHOWN];
        if (problem)
            order[count++] = (struct keyed){section_at(layout, problem->section)->file, index};
    }
    sort_keyed(worker, order, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && order[end].key == order[first].key; end++) {
            uint64_t index = order[end].value;
            const struct problem *problem =
                inquiry->missing.items[index / REFERENCES_SHOWN].references[index % REFERENCES_SHOWN];
            const struct section *section = section_at(layout, problem->section);
            queries[end] =
                (struct source_query){section->index, section->relocations[problem->relocation].offset};
        }
        const struct file *file = layout->files[order[first].key].file;
        find_source_lines(worker, file->input.bytes, queries + first, end - first);
    }
    for (size_t at = 0; at < count; at++)
        inquiry->missing.items[order[at].value / REFERENCES_SHOWN]
            .sources[order[at].value % REFERENCES_SHOWN] = queries[at];
}

/* The part of a mangled name that spells the function, as "4shop5total"; a C name is its own stem, and so
 * is a C++ name outside any namespace, without its length. */
static struct bytes stem_of(const char *name)
{
    if (!starts_with(name, "_Z"))
        return (struct bytes){(const uint8_t *)name, strlen(name)};
    bool is_nested = name[2] == 'N';
    const char *start = name + 2 + strspn(name + 2, "NKL"), *end = start;
    while (*end >= '1' && *end <= '9') {
        char *text;
        size_t length = strtoul(end, &text, 10);
        end = text + strnlen(text, length);
        if (!is_nested)
            return (struct bytes){(const uint8_t *)text, (size_t)(end - text)};
    }
    return (struct bytes){(const uint8_t *)start, *end == 'E' ? (size_t)(end - start) : 0};
}

static bool is_near(const struct missing *missing, const struct symbol *symbol, struct bytes stem)
{
    if (stem.size > 0 && stem.size == missing->stem.size &&
        memcmp(stem.data, missing->stem.data, stem.size) == 0)
        return true;
    size_t length = strlen(missing->name);
    return length > 3 && symbol->length + 1 >= length && symbol->length <= length + 1 &&
           (edit_distance(missing->name, symbol->name, 1) <= 1 ||
            strcasecmp(missing->name, symbol->name) == 0);
}

static void find_near_misses(struct worker *worker, void *context, uint32_t first, uint32_t end)
{
    struct inquiry *inquiry = context;
    for (uint32_t id = first; id < end; id++) {
        const struct symbol *symbol = symbol_at(inquiry->layout->link, id);
        if (!symbol_is_defined(symbol) && LOAD(symbol->provider) == NO_POSITION)
            continue;
        struct bytes stem = stem_of(symbol->name);
        for (uint32_t index = 0; index < inquiry->explained_count; index++) {
            if (is_near(&inquiry->missing.items[index], symbol, stem)) {
                list_id(worker, &inquiry->near_misses, id);
                break;
            }
        }
    }
}

/* Of several near misses, the one whose name sorts first; ids would not be repeatable. */
static void suggest(struct worker *worker, const struct link *link, struct buffer *text,
                    const struct missing *missing, const id_vector *near_misses)
{
    const struct symbol *best = NULL;
    FOR_EACH (id, near_misses) {
        const struct symbol *symbol = symbol_at(link, *id);
        if (*id != missing->symbol && is_near(missing, symbol, stem_of(symbol->name)) &&
            (!best || strcmp(symbol->name, best->name) < 0))
            best = symbol;
    }
    if (!best)
        return;
    const char *owner = symbol_is_defined(best) ? describe_file(worker, symbol_file(link, best))
                                                : describe_position(worker, link, LOAD(best->provider));
    buffer_format(worker, text, "\n  note: %s defines %s", owner,
                  display_name(worker, link, symbol_name(worker, best)));
    if (starts_with(best->name, "_Z") != starts_with(missing->name, "_Z"))
        buffer_append_string(worker, text, "; is extern \"C\" missing?");
}

static const char *enclosing_symbol(const struct elf_file *elf, uint32_t section, uint64_t offset)
{
    for (uint32_t index = elf->symbol_count; index-- > 1;) {
        const struct elf_symbol *entry = &elf->symbols[index];
        if (offset - entry->value < entry->size && elf_symbol_section(elf, index) == section)
            return elf_symbol_name(elf, index);
    }
    return NULL;
}

static void describe_reference(struct worker *worker, const struct layout *layout, struct buffer *text,
                               const struct problem *problem, const struct source_query *source,
                               bool is_explained)
{
    const struct section *section = section_at(layout, problem->section);
    const struct file *file = section_file(layout, section);
    uint64_t offset = section->relocations[problem->relocation].offset;
    const char *function = is_explained ? enclosing_symbol(&file->elf, section->index, offset) : NULL;
    const char *place =
        function ? display_name(worker, layout->link, function) : section_name(layout, section);
    if (source->file)
        buffer_format(worker, text, "\n  referenced by %s:%u (%s, in %s)", source->file, source->line,
                      describe_file(worker, file), place);
    else
        buffer_format(worker, text, "\n  referenced by %s, in %s", describe_file(worker, file), place);
}

static void report_missing(struct worker *worker, const struct inquiry *inquiry, uint32_t index,
                           const id_vector *near_misses)
{
    const struct layout *layout = inquiry->layout;
    const struct link *link = layout->link;
    const struct missing *missing = &inquiry->missing.items[index];
    struct buffer text = {0};
    for (uint32_t shown = 0; shown < min_u64(missing->reference_count, REFERENCES_SHOWN); shown++)
        describe_reference(worker, layout, &text, missing->references[shown], &missing->sources[shown],
                           index < inquiry->explained_count);
    if (missing->reference_count > REFERENCES_SHOWN)
        buffer_format(worker, &text, "\n  and %u more times", missing->reference_count - REFERENCES_SHOWN);
    if (missing->symbol < layout->first_local_target &&
        LOAD(symbol_at(link, missing->symbol)->flags) & SYMBOL_HIDDEN)
        buffer_append_string(worker, &text,
                             "\n  note: it is declared hidden, so no shared library can supply it");
    if (index < inquiry->explained_count)
        suggest(worker, link, &text, missing, near_misses);

    const struct section *section = section_at(layout, missing->references[0]->section);
    lnk_diagnostic details =
        locate_relocation(layout, section, &section->relocations[missing->references[0]->relocation]);
    details.severity = undefined_severity(link);
    details.code = LNK_ERROR_UNDEFINED_SYMBOL;
    details.symbol = missing->name;
    details.source_file = missing->sources[0].file;
    details.source_line = missing->sources[0].line;
    report(worker, details, "undefined symbol: %s%s", display_name(worker, link, missing->name), text.data);
}

void report_unmet_references(struct worker *worker, const struct link *link)
{
    FOR_EACH (unmet, &link->unmet_references) {
        lnk_diagnostic details = {.severity = undefined_severity(link),
                                  .code = LNK_ERROR_UNDEFINED_SYMBOL,
                                  .file = unmet->library->input.name,
                                  .symbol = symbol_name(worker, unmet->symbol)};
        const char *note = link->lacks_needed_library
                               ? "\n  note: a library that another needs was not found; try -rpath-link"
                               : "";
        report(worker, details, "undefined symbol: %s\n  referenced by the shared library %s%s",
               display_name(worker, link, details.symbol), details.file,
               symbol_is_defined(unmet->symbol) ? "\n  note: the output defines it, but as hidden" : note);
    }
}

void report_undefined_symbols(struct worker *worker, const struct layout *layout)
{
    struct inquiry inquiry = {layout};
    collect_missing(worker, &inquiry);
    if (inquiry.missing.count == 0)
        return;
    find_sources(worker, &inquiry);
    for (uint32_t index = 0; index < inquiry.explained_count; index++)
        inquiry.missing.items[index].stem = stem_of(inquiry.missing.items[index].name);
    visit_symbols(worker, layout->link, 200, find_near_misses, &inquiry);
    id_vector near_misses = join_lists(worker, &inquiry.near_misses);
    for (uint32_t index = 0; index < inquiry.missing.count; index++)
        report_missing(worker, &inquiry, index, &near_misses);
}
