/* The driver's handles: expanded arguments, and a parsed invocation. */
#include "api/links.h"
#include "driver/parse.h"
#include "driver/response_files.h"
#include "driver/run.h"
#include "resolve/library_path.h"

struct lnk_arguments {
    struct handle handle;
    string_vector values;
};

struct lnk_invocation {
    struct handle handle;
    struct invocation parsed;
};

struct command {
    void *result;
    lnk_session *session;
    size_t count;
    const char *const *values;
};

static bool is_complete(const struct command *command)
{
    for (size_t index = 0; index < command->count; index++)
        if (!command->values || !command->values[index])
            return false;
    return command->session != NULL;
}

static void expand(struct worker *worker, void *context)
{
    const struct command *command = context;
    string_vector *values = &(*(lnk_arguments **)command->result)->values;
    expand_arguments(worker, values, command->count, command->values);
    RESERVE(worker, values, 1);
}

lnk_status lnk_arguments_expand(lnk_arguments **arguments, lnk_session *session, size_t count,
                                const char *const *values)
{
    struct command command = {(void *)arguments, session, count, values};
    if (!clear_result(command.result) || !is_complete(&command))
        return refuse_null(session);
    return create_handle(command.result, &session->handle, sizeof **arguments, expand, &command);
}

void lnk_arguments_free(lnk_arguments *arguments)
{
    release_handle((struct handle *)arguments);
}

lnk_status lnk_arguments_values(const char *const **values, size_t *count, lnk_arguments *arguments)
{
    if (!clear_result((void *)values) || !count || !arguments)
        return refuse_null(arguments);
    *values = arguments->values.items;
    *count = arguments->values.count;
    return LNK_OK;
}

static void parse(struct worker *worker, void *context)
{
    const struct command *command = context;
    struct invocation *parsed = &(*(lnk_invocation **)command->result)->parsed;
    string_vector arguments = {0};
    RESERVE(worker, &arguments, command->count);
    for (size_t index = 0; index < command->count; index++)
        PUSH(worker, &arguments, copy_string(worker, command->values[index]));
    inherit_settings(&parsed->settings, command->session);
    parse_arguments(worker, parsed, arguments);
}

lnk_status lnk_invocation_parse(lnk_invocation **invocation, lnk_session *session, size_t count,
                                const char *const *values)
{
    struct command command = {(void *)invocation, session, count, values};
    if (!clear_result(command.result) || !is_complete(&command))
        return refuse_null(session);
    return create_handle(command.result, &session->handle, sizeof **invocation, parse, &command);
}

void lnk_invocation_free(lnk_invocation *invocation)
{
    release_handle((struct handle *)invocation);
}

lnk_status lnk_invocation_describe(lnk_invocation_info *info, lnk_invocation *invocation)
{
    if (!invocation)
        return LNK_ERROR_MISUSE;
    const struct settings *settings = &invocation->parsed.settings;
    lnk_invocation_info ours = {.output_path =
                                    settings->output_path ? settings->output_path : DEFAULT_OUTPUT_PATH,
                                .output_kind = settings->output_kind,
                                .color = settings->color,
                                .may_fork = !settings->no_fork,
                                .argument_count = invocation->parsed.arguments.count};
    return return_info(invocation, info, &ours, sizeof ours);
}

lnk_status lnk_invocation_argument(lnk_argument_info *info, lnk_invocation *invocation, size_t index)
{
    if (!invocation || check_index(session_of(invocation), index, invocation->parsed.arguments.count))
        return LNK_ERROR_MISUSE;
    struct argument argument = invocation->parsed.arguments.items[index];
    lnk_argument_info ours = {.option = argument.option, .value = argument.value};
    return return_info(invocation, info, &ours, sizeof ours);
}

struct library_query {
    const struct settings *settings;
    const char *name;
    const char **path;
};

static void find_library(struct worker *worker, void *context)
{
    const struct library_query *query = context;
    const struct settings *settings = query->settings;
    struct input_mode mode = settings->mode;
    FOR_EACH (item, &settings->items) {
        if (item->kind == ITEM_LIBRARY && strings_equal(item->name, query->name)) {
            mode = item->mode;
            break;
        }
    }
    struct search search = {0};
    struct preference preference = preference_in(settings, mode);
    start_search(worker, &search, settings, default_arch(worker, settings));
    *query->path = search_library(worker, &search, query->name, preference, path_exists, NULL);
    if (!*query->path)
        report_missing_library(worker, &search, query->name, preference, "");
}

lnk_status lnk_invocation_find_library(const char **path, lnk_invocation *invocation, const char *name)
{
    if (!clear_result((void *)path) || !invocation || !name)
        return refuse_null(invocation);
    return call_on_handle(&invocation->handle, find_library,
                          &(struct library_query){&invocation->parsed.settings, name, path});
}

static void run(struct worker *worker, void *context)
{
    const lnk_invocation *invocation = context;
    worker->call->abandons_memory = session_of(invocation)->skips_teardown;
    run_settings(worker, &invocation->parsed.settings);
}

lnk_status lnk_invocation_run(lnk_invocation *invocation)
{
    return invocation ? call_in_session(session_of(invocation), run, invocation) : LNK_ERROR_MISUSE;
}

lnk_status lnk_session_link(lnk_session *session, size_t count, const char *const *values)
{
    lnk_arguments *arguments;
    lnk_invocation *invocation = NULL;
    lnk_status status = lnk_arguments_expand(&arguments, session, count, values);
    if (status == LNK_OK)
        status = lnk_invocation_parse(&invocation, session, arguments->values.count, arguments->values.items);
    if (status == LNK_OK)
        status = lnk_invocation_run(invocation);
    lnk_invocation_free(invocation);
    lnk_arguments_free(arguments);
    return status;
}
