/* Gathering: turns the items of the command line into opened inputs. */
#include "resolve/gather.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/mapped_files.h"
#include "input/binary.h"
#include "resolve/library_path.h"
#include "resolve/opener.h"
#include "script/script.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

/* The count stops scripts that each name the next several times. */
enum {
    SCRIPT_NESTING_LIMIT = 16,
    SCRIPT_COUNT_LIMIT = 1 << 16
};

struct gathering {
    struct opener opener;
    struct link *link;
    const char *script_name; /* Of the script whose inputs are being added, or NULL. */
    unsigned script_depth, script_count;
    uint32_t script_folder_count;
    struct name_map dependencies;
};

static void add_input(struct worker *worker, struct gathering *gathering, struct link_input input);

static const char *describe_namer(struct worker *worker, const struct gathering *gathering)
{
    return gathering->script_name ? format_string(worker, ", named by %s", gathering->script_name) : "";
}

static void fail_to_open(struct worker *worker, void *context)
{
    const struct opened_file *file = context;
    errno = file->error;
    fail_with_errno(worker, "open", file->input.name);
}

/* Returns false, having reported why, if the file cannot be read. */
static bool take_path(struct worker *worker, struct gathering *gathering, const char *path,
                      struct input *input)
{
    struct opened_file file = *open_path(worker, &gathering->opener, path);
    if (file.error) {
        file.input.name = format_string(worker, "%s%s", path, describe_namer(worker, gathering));
        run_guarded(worker, fail_to_open, &file);
        return false;
    }
    *input = use_path(worker, &gathering->opener, path);
    return true;
}

static void add_path(struct worker *worker, struct gathering *gathering, const char *path,
                     struct input_mode mode)
{
    struct link_input input = {.mode = mode};
    if (take_path(worker, gathering, path, &input.input))
        add_input(worker, gathering, input);
}

static void add_library(struct worker *worker, struct gathering *gathering, const char *name,
                        struct input_mode mode)
{
    struct opener *opener = &gathering->opener;
    struct preference preference = preference_in(&gathering->link->settings, mode);
    opener->passed_over = (struct buffer){0};
    const char *path = search_library(worker, &opener->search, name, preference, open_if_suitable, opener);
    if (path) {
        add_input(worker, gathering, (struct link_input){use_path(worker, opener, path), mode, true});
        return;
    }
    if (gathering->script_name)
        buffer_format(worker, &opener->passed_over, "\n  named by %s", gathering->script_name);
    report_missing_library(worker, &opener->search, name, preference,
                           opener->passed_over.size ? opener->passed_over.data : "");
}

static bool is_in_sysroot(const char *sysroot, const char *path)
{
    char root[PATH_MAX], file[PATH_MAX];
    return sysroot && realpath(sysroot, root) && realpath(path, file) && starts_with(file, root) &&
           file[strlen(root)] == '/';
}

/* A script, or a file that one names, is sought beside the script in hand, in the current folder, and then
 * like a library. If it is nowhere, the path is returned as it was given. */
static const char *locate(struct worker *worker, struct gathering *gathering, const char *name,
                          candidate_test *test, bool *was_searched)
{
    struct opener *opener = &gathering->opener;
    const char *sysroot = opener->search.sysroot, *script = gathering->script_name;
    const char *rooted = apply_sysroot(worker, sysroot, name);
    *was_searched = false;
    if (rooted != name)
        return rooted;
    if (name[0] == '/')
        return script && is_in_sysroot(sysroot, script) ? format_string(worker, "%s%s", sysroot, name) : name;
    const char *beside = script ? path_beside(worker, script, name) : name;
    if (test(worker, opener, beside)) {
        *was_searched = !strchr(name, '/');
        return beside;
    }
    if (test(worker, opener, name))
        return name;
    const char *found = search_library(worker, &opener->search, format_string(worker, ":%s", name),
                                       STATIC_FIRST, test, opener);
    *was_searched = found != NULL;
    return found ? found : name;
}

static void add_script_folders(struct worker *worker, struct gathering *gathering)
{
    const string_vector *folders = &gathering->link->script->search_folders;
    while (gathering->script_folder_count < folders->count && !gathering->link->settings.nostdlib)
        add_search_folder(worker, &gathering->opener.search, FOLDER_NAMED,
                          folders->items[gathering->script_folder_count++]);
}

static bool include_script(struct worker *worker, void *context, const char **name, struct bytes *text)
{
    struct gathering *gathering = context;
    bool was_searched;
    add_script_folders(worker, gathering);
    const char *path = locate(worker, gathering, *name, open_if_present, &was_searched);
    if (!open_if_present(worker, &gathering->opener, path))
        return false;
    *name = path;
    *text = use_path(worker, &gathering->opener, path).bytes;
    return true;
}

static void add_script_input(struct worker *worker, struct gathering *gathering, struct script_input named,
                             struct input_mode mode)
{
    struct link *link = gathering->link;
    mode.as_needed |= named.as_needed;
    if (named.is_library) {
        add_library(worker, gathering, named.name, mode);
        return;
    }
    struct link_input input = {.mode = mode};
    const char *path = locate(worker, gathering, named.name, open_if_suitable, &input.was_searched);
    uint32_t earlier_count = link->inputs.count;
    if (take_path(worker, gathering, path, &input.input))
        add_input(worker, gathering, input);
    if (named.is_startup && link->inputs.count == earlier_count + 1) {
        input = link->inputs.items[earlier_count];
        memmove(link->inputs.items + 1, link->inputs.items, earlier_count * sizeof input);
        link->inputs.items[0] = input;
    }
}

static void add_script(struct worker *worker, struct gathering *gathering, struct input text,
                       enum script_role role, struct input_mode mode)
{
    if (gathering->script_depth == SCRIPT_NESTING_LIMIT || ++gathering->script_count > SCRIPT_COUNT_LIMIT)
        fail_in_file(worker, LNK_ERROR_LIMIT, text.name, NULL,
                     "scripts name one another more than %d levels deep, or more than %d times",
                     SCRIPT_NESTING_LIMIT, SCRIPT_COUNT_LIMIT);
    struct script *script = gathering->link->script;
    const char *outer_name = gathering->script_name;
    gathering->script_name = text.name;
    gathering->script_depth++;
    uint32_t first = script->inputs.count;
    parse_linker_script(worker, script, text.name, text.bytes, role, include_script, gathering);
    add_script_folders(worker, gathering);
    for (uint32_t index = first, end = script->inputs.count; index < end; index++)
        add_script_input(worker, gathering, script->inputs.items[index], mode);
    gathering->script_depth--;
    gathering->script_name = outer_name;
}

static void add_input(struct worker *worker, struct gathering *gathering, struct link_input input)
{
    struct link *link = gathering->link;
    if (input.mode.is_binary) {
        link->arch = link->arch ? link->arch : default_arch(worker, &link->settings);
        input.input = wrap_binary(worker, &input.input, link->arch->machine);
    }
    /* A static library records a script that stands in for a library, not the files behind it. */
    bool is_recorded = link->settings.output_kind == LNK_OUTPUT_STATIC_LIBRARY &&
                       (input.mode.is_recorded || ends_with(input.input.name, ".so"));
    if (input.input.kind == LNK_INPUT_SCRIPT && !is_recorded) {
        add_script(worker, gathering, input.input, SCRIPT_IMPLICIT, input.mode);
    } else if (input.input.kind == LNK_INPUT_SHARED_LIBRARY && input.mode.is_static) {
        report(worker,
               (lnk_diagnostic){
                   .severity = LNK_SEVERITY_ERROR, .code = LNK_ERROR_BAD_INPUT, .file = input.input.name},
               "%s: a shared library cannot be linked statically; put -Bdynamic before it", input.input.name);
    } else {
        learn_arch(link, &input.input);
        struct notebook *notebook = input.input.notebook;
        input.input.notebook =
            open_notebook(worker, notebook ? notebook : notebook_of_file(worker, input.input.bytes));
        PUSH(worker, &link->inputs, input);
    }
}

static void add_main_script(struct worker *worker, struct gathering *gathering, const struct link_item *item)
{
    struct input text = {item->name, NULL, item->contents};
    bool was_searched;
    if (text.bytes.data ||
        take_path(worker, gathering, locate(worker, gathering, item->name, open_if_present, &was_searched),
                  &text))
        add_script(worker, gathering, text, SCRIPT_MAIN, item->mode);
}

static struct input input_in_memory(const struct link_item *item)
{
    return (struct input){item->name, NULL, item->contents, identify_input(item->contents), item->notebook};
}

static void add_items(struct worker *worker, struct gathering *gathering)
{
    const struct settings *settings = &gathering->link->settings;
    bool has_main_script = false;
    FOR_EACH (item, &settings->items) {
        has_main_script |= item->kind == ITEM_SCRIPT;
        if (item->kind == ITEM_SCRIPT)
            add_main_script(worker, gathering, item);
        else if (item->kind == ITEM_DEFSYM)
            parse_defsym(worker, gathering->link->script, item->name);
        else if (item->kind == ITEM_LIBRARY)
            add_library(worker, gathering, item->name, item->mode);
        else if (item->contents.data)
            add_input(worker, gathering, (struct link_input){input_in_memory(item), item->mode});
        else
            add_path(worker, gathering, item->name, item->mode);
    }
    if (settings->default_script && !has_main_script)
        add_main_script(worker, gathering, &(struct link_item){ITEM_SCRIPT, settings->default_script});
}

/* A file that SECTIONS names is an input too, unless it is one already. The name may also be that of an
 * archive's member, so one that is nowhere is no error. */
static void add_files_of_rules(struct worker *worker, struct gathering *gathering)
{
    struct link *link = gathering->link;
    struct name_map present = {0};
    if (link->script->named_files.count == 0)
        return;
    FOR_EACH (input, &link->inputs) {
        const char *leaf = path_leaf(input->input.name);
        name_map_intern(worker, &present, leaf, strlen(leaf), 0);
    }
    for (uint32_t index = 0; index < link->script->named_files.count; index++) {
        const char *name = link->script->named_files.items[index], *leaf = path_leaf(name);
        if (name_map_intern(worker, &present, leaf, strlen(leaf), index + 1) != index + 1)
            continue;
        bool was_searched;
        const char *path = locate(worker, gathering, name, open_if_present, &was_searched);
        if (open_if_present(worker, &gathering->opener, path))
            add_path(worker, gathering, path, (struct input_mode){0});
    }
}

/* The search depends on the architecture, so the first object decides it even if libraries come earlier. */
static void choose_arch(struct worker *worker, struct gathering *gathering)
{
    struct link *link = gathering->link;
    if (link->settings.machine)
        link->arch = default_arch(worker, &link->settings);
    FOR_EACH (item, &link->settings.items) {
        if (link->arch)
            return;
        if (item->kind != ITEM_FILE || item->mode.is_binary)
            continue;
        struct input input = item->contents.data ? input_in_memory(item)
                                                 : open_path(worker, &gathering->opener, item->name)->input;
        if (input.bytes.data && input.kind == LNK_INPUT_OBJECT)
            learn_arch(link, &input);
    }
}

void gather_inputs(struct worker *worker, struct link *link)
{
    struct settings *settings = &link->settings;
    struct gathering *gathering = NEW(worker, struct gathering);
    gathering->link = gathering->opener.link = link;
    link->gathering = gathering;
    link->script = NEW(worker, struct script);
    RESERVE(worker, &link->inputs, settings->items.count);
    open_named_files(worker, &gathering->opener);
    choose_arch(worker, gathering);
    start_search(worker, &gathering->opener.search, settings,
                 link->arch ? link->arch : default_arch(worker, settings));
    add_items(worker, gathering);
    add_files_of_rules(worker, gathering);
    stop_on_error(worker);
    if (link->inputs.count == 0)
        fail(worker, LNK_ERROR_OPTION, "no input files");
    if (!link->arch)
        link->arch = default_arch(worker, settings);
    if (!settings->output_path)
        settings->output_path = link->script->output_path ? link->script->output_path : DEFAULT_OUTPUT_PATH;
}

const struct search *search_of(const struct link *link)
{
    return &link->gathering->opener.search;
}

/* The mode at the end of the command line tells whether the link as a whole is static. */
static struct input_mode late_mode(const struct link *link)
{
    return (struct input_mode){
        .as_needed = true, .is_static = link->settings.mode.is_static, .prefer = link->settings.mode.prefer};
}

void gather_late_items(struct worker *worker, struct link *link, string_vector folders,
                       const struct link_item *items, uint32_t count)
{
    FOR_EACH (folder, &folders)
        add_search_folder(worker, &link->gathering->opener.search, FOLDER_NAMED, *folder);
    for (uint32_t index = 0; index < count; index++)
        (items[index].kind == ITEM_LIBRARY ? add_library : add_path)(worker, link->gathering,
                                                                     items[index].name, late_mode(link));
    stop_on_error(worker);
}

void gather_dependencies(struct worker *worker, struct link *link, const struct input *owner,
                         string_vector options, string_vector *missing)
{
    struct gathering *gathering = link->gathering;
    struct opener *opener = &gathering->opener;
    struct input_mode mode = late_mode(link);
    struct preference preference = preference_in(&link->settings, mode);
    FOR_EACH (option, &options)
        if (starts_with(*option, "-L"))
            add_search_folder(worker, &opener->search, FOLDER_RECORDED, *option + 2);
    if (options.count > 0)
        add_search_folder(worker, &opener->search, FOLDER_RECORDED, path_beside(worker, owner->name, ""));
    FOR_EACH (option, &options) {
        uint32_t count = gathering->dependencies.count;
        if (!starts_with(*option, "-l") ||
            name_map_intern(worker, &gathering->dependencies, *option, strlen(*option), count) != count)
            continue;
        if (link->settings.verbose)
            report_answer(worker, "%s: a dependency of %s", *option, describe_input(worker, owner));
        const char *path =
            starts_with(*option, "-l:/") && open_if_suitable(worker, opener, *option + 3)
                ? *option + 3
                : search_library(worker, &opener->search, *option + 2, preference, open_if_suitable, opener);
        if (path)
            add_input(worker, gathering, (struct link_input){use_path(worker, opener, path), mode, true});
        else
            PUSH(worker, missing, *option);
    }
}

/* In a list of folders, $ORIGIN is that of the library that holds the list. */
static const char *expand_origin(struct worker *worker, const char *folder, const char *library)
{
    size_t length = starts_with(folder, "$ORIGIN")     ? strlen("$ORIGIN")
                    : starts_with(folder, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                       : 0;
    return length ? path_beside(worker, library, format_string(worker, ".%s", folder + length)) : folder;
}

/* `root` goes before absolute folders, and `origin` is a file in the folder that $ORIGIN stands for. */
static void add_run_folders(struct worker *worker, struct search *search, const char *list, const char *root,
                            const char *origin)
{
    string_vector folders = {0};
    split_list(worker, &folders, list ? list : "", ":");
    FOR_EACH (folder, &folders)
        add_search_folder(worker, search, FOLDER_NAMED,
                          root && **folder == '/' ? format_string(worker, "%s%s", root, *folder)
                                                  : expand_origin(worker, *folder, origin));
}

static bool open_if_shared(struct worker *worker, void *opener, const char *path)
{
    return open_if_suitable(worker, opener, path) &&
           open_path(worker, opener, path)->input.kind == LNK_INPUT_SHARED_LIBRARY;
}

bool find_needed_library(struct worker *worker, struct link *link, struct input *found, const char *name,
                         const struct file *needer, const char *needer_runpath)
{
    const struct settings *settings = &link->settings;
    struct opener *opener = &link->gathering->opener;
    struct search search = {.sysroot = settings->sysroot, .is_verbose = settings->verbose};
    FOR_EACH (list, &settings->rpath_link)
        add_run_folders(worker, &search, *list, NULL, needer->input.name);
    FOR_EACH (list, &settings->rpath)
        add_run_folders(worker, &search, *list, settings->sysroot, settings->output_path);
    if (settings->reads_environment && !settings->sysroot) {
        add_run_folders(worker, &search, getenv("LD_RUN_PATH"), NULL, settings->output_path);
        add_run_folders(worker, &search, getenv("LD_LIBRARY_PATH"), NULL, settings->output_path);
    }
    add_run_folders(worker, &search, needer_runpath, settings->sysroot, needer->input.name);

    const char *exact = format_string(worker, ":%s", name), *path;
    if (strchr(name, '/'))
        path = open_if_shared(worker, opener, name) ? name : NULL;
    else if (!(path = search_library(worker, &search, exact, STATIC_FIRST, open_if_shared, opener)))
        path = search_library(worker, &opener->search, exact, STATIC_FIRST, open_if_shared, opener);
    if (path)
        *found = use_path(worker, opener, path);
    return path != NULL;
}
