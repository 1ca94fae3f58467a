/* Reports on a link's files and symbols. */
#include "emit/answer.h"

#include "base/diagnostic.h"
#include "base/name_map.h"
#include "base/output_file.h"
#include "emit/cross_reference.h"

void deliver_text(struct worker *worker, const char *path, struct buffer text)
{
    if (!strings_equal(path, "-"))
        write_whole_file(worker, path, text.size ? text.data : "", text.size, MODE_DATA);
    else
        report_lines(worker, text.data, text.size);
}

static void trace_files(struct worker *worker, const struct link *link)
{
    struct buffer text = {0};
    FOR_EACH (file, &link->files)
        if ((*file)->kind != FILE_INTERNAL)
            buffer_format(worker, &text, "%s\n", describe_file(worker, *file));
    deliver_text(worker, "-", text);
}

static void trace_symbols(struct worker *worker, const struct link *link)
{
    struct name_map traced = {0};
    FOR_EACH (name, &link->settings.traced_symbols)
        name_map_intern(worker, &traced, *name, strlen(*name), 0);
    struct buffer text = {0};
    FOR_EACH (file, &link->files) {
        const struct elf_file *elf = &(*file)->elf;
        for (uint32_t index = elf->first_global; index < elf->symbol_count; index++) {
            const char *name = elf_symbol_name(elf, index);
            if (name_map_find(&traced, name, strcspn(name, "@")) != NAME_ABSENT)
                buffer_format(worker, &text, "%s: %s %s\n", describe_file(worker, *file),
                              elf->symbols[index].section == SHN_UNDEF ? "reference to" : "definition of",
                              name);
        }
    }
    deliver_text(worker, "-", text);
}

static void explain_extraction(struct worker *worker, const struct link *link)
{
    struct buffer text = {0};
    buffer_append_string(worker, &text, "reference\textracted\tsymbol\n");
    FOR_EACH (file, &link->files)
        if ((*file)->wanted_symbol)
            buffer_format(
                worker, &text, "%s\t%s\t%s\n", describe_position(worker, link, (*file)->wanted_by),
                describe_file(worker, *file),
                display_name(worker, link, symbol_name(worker, symbol_at(link, (*file)->wanted_symbol))));
    deliver_text(worker, link->settings.why_extract_path, text);
}

void answer_about_symbols(struct worker *worker, const struct link *link)
{
    const struct settings *settings = &link->settings;
    if (settings->trace_files)
        trace_files(worker, link);
    if (settings->traced_symbols.count > 0)
        trace_symbols(worker, link);
    if (settings->why_extract_path)
        explain_extraction(worker, link);
    if (settings->cross_reference)
        report_cross_references(worker, link);
}

/* make doubles the backslashes before a character that it escapes, and no others. */
static void append_for_make(struct worker *worker, struct buffer *text, const char *before, const char *path)
{
    if (strchr(path, '\n'))
        fail(worker, LNK_ERROR_UNSUPPORTED, "a dependency file cannot name %s, which holds a newline", path);
    buffer_append_string(worker, text, before);
    for (size_t backslashes = 0; *path; backslashes = *path++ == '\\' ? backslashes + 1 : 0) {
        if (strchr(" \t#:", *path))
            memset(buffer_extend(worker, text, backslashes + 1), '\\', backslashes + 1);
        buffer_append(worker, text, "$", *path == '$');
        buffer_append(worker, text, path, 1);
    }
}

void write_dependency_file(struct worker *worker, const struct link *link, const char *output_path)
{
    if (!link->settings.dependency_path)
        return;
    struct buffer text = {0};
    append_for_make(worker, &text, "", output_path);
    buffer_append_string(worker, &text, ":");
    FOR_EACH (path, &link->files_read)
        append_for_make(worker, &text, " \\\n  ", *path);
    /* An empty rule for each keeps make going when one is deleted. */
    FOR_EACH (path, &link->files_read) {
        append_for_make(worker, &text, "\n\n", *path);
        buffer_append_string(worker, &text, ":");
    }
    buffer_append_string(worker, &text, "\n");
    deliver_text(worker, link->settings.dependency_path, text);
}
