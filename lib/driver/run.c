/* Carries out what the settings ask. */
#include "driver/run.h"

#include "base/diagnostic.h"
#include "base/old_output.h"
#include "base/output_file.h"
#include "driver/help.h"
#include "driver/xmlo_link.h"
#include "emit/answer.h"
#include "emit/compress.h"
#include "emit/emit.h"
#include "emit/gdb_index.h"
#include "emit/static_library.h"
#include "layout/debug_tables.h"
#include "layout/lay_out.h"
#include "resolve/gather.h"
#include "resolve/library_path.h"
#include "resolve/resolve.h"
#include "xmle/xmle.h"

/* Build systems look for "GNU". libtool reads a space before "0." as a GNU ld too old for version scripts. */
#define VERSION_LINE "ldlite v" LIBLINK_VERSION " (compatible with GNU ld)"

static const char *answer_question(struct worker *worker, const struct settings *settings)
{
    switch (settings->question) {
    case QUESTION_HELP:
        return describe_options(worker);
    case QUESTION_REFERENCE:
        return describe_options_in_markdown(worker);
    case QUESTION_MANUAL:
        return describe_options_in_roff(worker);
    case QUESTION_SPELLINGS:
        return list_spellings(worker);
    case QUESTION_SYSROOT:
        return settings->sysroot ? settings->sysroot : "";
    case QUESTION_FORMAT:
        return settings->output_format ? settings->output_format
                                       : default_arch(worker, settings)->format_name;
    default:
        return VERSION_LINE;
    }
}

void run_resolution(struct worker *worker, struct link *link)
{
    apply_settings_to_call(worker, &link->settings);
    expect_large_allocations(worker);
    if (makes_object(link))
        adapt_settings_to_object(worker, &link->settings);
    begin_pass(worker, "open inputs");
    drop_old_output_aside(worker);
    gather_inputs(worker, link);
    worker->call->runtime->link_count++;
    if (resolve_xmlo_link(worker, link))
        return;
    resolve_link(worker, link);
    answer_about_symbols(worker, link);
}

/* These are made from relocated debug information, so they come after the layout and then amend it. */
static void finish_debug_sections(struct worker *worker, struct layout *layout)
{
    if (layout->roles[ROLE_GDB_INDEX])
        build_gdb_index(worker, layout);
    if (layout->settings->debug_compression != COMPRESS_NONE)
        compress_debug_sections(worker, layout);
    if (layout->roles[ROLE_GDB_INDEX] || layout->settings->debug_compression != COMPRESS_NONE)
        pack_file_offsets(layout);
}

struct layout *run_layout(struct worker *worker, const struct link *link)
{
    apply_settings_to_call(worker, &link->settings);
    if (link->xmle_program)
        return lay_out_xmlo_link(worker, link);
    struct layout *layout = lay_out(worker, link);
    finish_debug_sections(worker, layout);
    answer_about_liveness(worker, layout);
    write_map(worker, layout);
    write_size_report(worker, layout);
    return layout;
}

struct bytes run_output(struct worker *worker, const struct layout *layout, const char *path)
{
    const struct xmle_order *order = layout->xmle_order;
    if (!path)
        return order ? xmle_write_to_memory(worker, order) : emit_bytes(worker, layout);
    if (order)
        xmle_write_to_file(worker, order, path);
    else
        emit_file(worker, layout, path);
    return (struct bytes){0};
}

void run_settings(struct worker *worker, const struct settings *settings)
{
    if (settings->question || settings->print_version)
        report_answer(worker, "%s", answer_question(worker, settings));
    if (settings->question || (settings->print_version && settings->items.count == 0))
        return;
    apply_settings_to_call(worker, settings);
    expect_large_allocations(worker);
    struct link *link = NEW(worker, struct link);
    copy_settings(&link->settings, settings);
    const struct layout *layout = NULL;
    if (settings->output_kind == LNK_OUTPUT_STATIC_LIBRARY) {
        struct bytes archive = make_static_library(worker, link);
        write_whole_file(worker, link->settings.output_path, archive.data, archive.size, MODE_DATA);
    } else {
        run_resolution(worker, link);
        layout = run_layout(worker, link);
        run_output(worker, layout, link->settings.output_path);
    }
    write_dependency_file(worker, link, link->settings.output_path);
    answer_about_time(worker, link, layout);
}
