/* The passes of resolution, in order. */
#include "resolve/resolve.h"

#include "base/diagnostic.h"
#include "base/name_sort.h"
#include "model/arch.h"
#include "model/default_layout.h"
#include "model/symbol_table.h"
#include "resolve/resolver.h"
#include "script/pattern.h"
#include "script/script.h"

#include <ctype.h>

static void add_internal_file(struct worker *worker, struct resolver *resolver)
{
    struct file *file = NEW(worker, struct file);
    file->input.name = "<linker>";
    PUSH(worker, &resolver->positions, file);
    PUSH(worker, &resolver->link->candidates, (struct candidate){0});
    resolver->link->positions = resolver->positions.items;
    resolver->link->position_count = 1;
    reserve_symbols(worker, &resolver->link->table, 0);
}

static void redirect(struct worker *worker, struct resolver *resolver, const char *from, const char *to)
{
    struct link *link = resolver->link;
    uint32_t source = intern_symbol(worker, link, from);
    PUSH(worker, &resolver->redirections, (struct keyed){source, intern_symbol(worker, link, to)});
    SET_BITS(symbol_at(link, source)->flags, SYMBOL_REDIRECTED);
}

static void wrap_symbols(struct worker *worker, struct resolver *resolver)
{
    FOR_EACH (name, &resolver->link->settings.wrapped) {
        redirect(worker, resolver, *name, format_string(worker, "__wrap_%s", *name));
        redirect(worker, resolver, format_string(worker, "__real_%s", *name), *name);
    }
    sort_keyed(worker, resolver->redirections.items, resolver->redirections.count);
}

static void refer_to_matches(struct worker *worker, struct resolver *resolver, const char *text)
{
    const struct link *link = resolver->link;
    struct pattern pattern = compile_pattern(text, false);
    VECTOR(struct named) names = {0};
    for (uint32_t id = 1; id < LOAD(link->table.count); id++) {
        const struct symbol *symbol = symbol_at(link, id);
        if (symbol->name && (symbol_is_defined(symbol) || LOAD(symbol->provider) != NO_POSITION) &&
            pattern_matches(&pattern, symbol_name(worker, symbol)))
            PUSH(worker, &names, (struct named){symbol_name(worker, symbol)});
    }
    sort_by_name(worker, names.items, names.count);
    FOR_EACH (named, &names)
        refer_to_symbol(worker, resolver, named->name, true);
}

static void refer_to_named_symbols(struct worker *worker, struct resolver *resolver)
{
    struct link *link = resolver->link;
    const struct settings *settings = &link->settings;
    link->entry = settings->entry ? settings->entry : link->script->entry;
    if (!link->entry && makes_program(link))
        link->entry = "_start";
    if (link->entry && !isdigit((unsigned char)link->entry[0]))
        link->entry_symbol = refer_to_symbol(worker, resolver, link->entry, true);
    const string_vector *lists[] = {&settings->undefined, &settings->required, &link->script->externs};
    for (size_t index = 0; index < COUNT_OF(lists); index++)
        FOR_EACH (name, lists[index])
            refer_to_symbol(worker, resolver, *name, true);
    FOR_EACH (text, &settings->undefined_patterns)
        refer_to_matches(worker, resolver, *text);
    if (settings->init)
        refer_to_symbol(worker, resolver, settings->init, false);
    if (settings->fini)
        refer_to_symbol(worker, resolver, settings->fini, false);
    FOR_EACH (name, &settings->ignored_undefined) {
        uint32_t id = intern_symbol(worker, link, *name);
        SET_BITS(symbol_at(link, id)->flags, SYMBOL_MAY_BE_UNDEFINED);
    }
}

/* A PIE with no interpreter must apply its own relocations. A C runtime that does so finds them through
 * _DYNAMIC; if nothing refers to that, nothing will, and the program gets our stub. */
static void decide_how_to_start(struct link *link)
{
    const struct settings *settings = &link->settings;
    bool needs_library = false;
    FOR_EACH (file, &link->libraries)
        needs_library |= (*file)->is_needed;
    bool is_pie = settings->output_kind == LNK_OUTPUT_PIE;
    bool reads_dynamic = LOAD(symbol_at(link, find_symbol(link, "_DYNAMIC"))->flags) & SYMBOL_REFERENCED;
    link->is_position_independent = is_pie || makes_shared_library(link);
    if (makes_program(link) && !settings->no_interpreter && (is_pie || needs_library))
        link->interpreter = settings->interpreter ? settings->interpreter
                            : needs_library       ? link->arch->interpreter
                                                  : NULL;
    link->relocates_itself = is_pie && !needs_library &&
                             choose(settings->self_relocate,
                                    !link->interpreter && !reads_dynamic && !link->script->replaces_default);
    if (link->relocates_itself)
        link->interpreter = NULL;
    link->is_dynamic = (needs_library && !makes_module(link)) ||
                       (link->is_position_independent && (!link->relocates_itself || reads_dynamic));
}

static void check_required_symbols(struct worker *worker, const struct link *link)
{
    FOR_EACH (name, &link->settings.required)
        if (symbol_rank(symbol_at(link, find_symbol(link, *name))) > RANK_SHARED)
            report(worker,
                   (lnk_diagnostic){
                       .severity = LNK_SEVERITY_ERROR, .code = LNK_ERROR_UNDEFINED_SYMBOL, .symbol = *name},
                   "undefined symbol: %s\n  required by --require-defined",
                   display_name(worker, link, *name));
}

void load_link(struct worker *worker, struct resolver *resolver)
{
    struct link *link = resolver->link;
    begin_pass(worker, "read archive indexes");
    add_internal_file(worker, resolver);
    admit_inputs(worker, resolver);

    begin_pass(worker, "load objects");
    wrap_symbols(worker, resolver);
    define_assigned_symbols(worker, resolver);
    load_queued_files(worker, resolver);
    refer_to_named_symbols(worker, resolver);
    extract_members(worker, resolver);

    begin_pass(worker, "define linker symbols");
    bind_strong_references(worker, resolver);
    decide_how_to_start(link);
    if (!resolver->is_repeat)
        complete_script(worker, link);
    define_assigned_symbols(worker, resolver);
    define_provided_symbols(worker, resolver);
    while (add_dependent_libraries(worker, resolver)) {
        bind_strong_references(worker, resolver);
        decide_how_to_start(link);
        define_provided_symbols(worker, resolver);
    }
}

void resolve_link(struct worker *worker, struct link *link)
{
    expect_large_allocations(worker);
    struct link gathered = *link;
    struct resolver *resolver = NEW(worker, struct resolver);
    resolver->link = link;
    load_link(worker, resolver);
    if (resolver->lto)
        resolver = compile_ir(worker, resolver, &gathered);

    begin_pass(worker, "settle conflicts");
    settle_conflicts(worker, resolver);

    begin_pass(worker, "decide exports");
    finish_shared_libraries(worker, resolver);
    if (!makes_object(link))
        decide_exports(worker, link);
    check_required_symbols(worker, link);
    forget_indexes(worker, resolver);
    stop_on_error(worker);
}
