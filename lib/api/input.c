/* The input handle. */
#include "api/links.h"
#include "base/file.h"
#include "base/output_file.h"

enum origin {
    FROM_FILE,
    FROM_MEMORY,
    FROM_COPY
};

struct source {
    lnk_input **result;
    enum origin origin;
    const char *name;
    struct bytes bytes;
};

static void open_source(struct worker *worker, void *context)
{
    const struct source *source = context;
    struct input *input = &(*source->result)->input;
    input->name = copy_string(worker, source->name);
    input->bytes = source->origin == FROM_FILE ? read_file(worker, source->name) : source->bytes;
    if (source->origin == FROM_COPY || !input->bytes.data)
        input->bytes.data = (const uint8_t *)copy_bytes(worker, source->bytes.data, source->bytes.size);
    input->kind = identify_input(input->bytes);
}

static lnk_status create_input(lnk_session *session, struct source source, const char *function)
{
    if (!clear_result((void *)source.result) || !session || !source.name ||
        (!source.bytes.data && source.bytes.size > 0))
        return refuse_null_in(session, function);
    return create_handle((void *)source.result, &session->handle, sizeof(lnk_input), open_source, &source);
}

lnk_status lnk_input_from_file(lnk_input **input, lnk_session *session, const char *path)
{
    return create_input(session, (struct source){input, FROM_FILE, path}, __func__);
}

lnk_status lnk_input_from_memory(lnk_input **input, lnk_session *session, const char *name, const void *bytes,
                                 size_t size)
{
    return create_input(session, (struct source){input, FROM_MEMORY, name, {bytes, size}}, __func__);
}

lnk_status lnk_input_from_copy(lnk_input **input, lnk_session *session, const char *name, const void *bytes,
                               size_t size)
{
    return create_input(session, (struct source){input, FROM_COPY, name, {bytes, size}}, __func__);
}

void lnk_input_free(lnk_input *input)
{
    release_handle((struct handle *)input);
}

struct own_notebook {
    struct runtime *runtime;
    struct notebook notebook;
};

static void discard_notebook(void *state)
{
    struct own_notebook *own = state;
    clear_notebook(own->runtime, &own->notebook);
}

struct notebook *notebook_of_input(struct worker *worker, lnk_input *input)
{
    if (input->was_linked && !input->notebook) {
        struct own_notebook *own = add_cleanup(worker, &input->handle.region, discard_notebook, sizeof *own);
        *own = (struct own_notebook){worker->call->runtime, {input->input.bytes}};
        input->notebook = &own->notebook;
    }
    input->was_linked = true;
    return input->notebook;
}

static lnk_status return_input(lnk_input_info *info, const lnk_input *owner, const struct input *input)
{
    lnk_input_info ours = {.name = input->member ? input->member : input->name,
                           .kind = input->kind,
                           .bytes = input->bytes.data,
                           .byte_count = input->bytes.size};
    return return_info(owner, info, &ours, sizeof ours);
}

lnk_status lnk_input_describe(lnk_input_info *info, lnk_input *input)
{
    return input ? return_input(info, input, &input->input) : LNK_ERROR_MISUSE;
}

static void list_members(struct worker *worker, void *context)
{
    lnk_input *input = context;
    input->members.count = 0;
    open_all_members(worker, &input->members, &input->input);
    input->has_listed_members = true;
}

lnk_status lnk_input_member_count(size_t *count, lnk_input *input)
{
    if (!count || !input)
        return refuse_null(input);
    lnk_status status = LNK_OK;
    if (input->input.kind == LNK_INPUT_ARCHIVE && !input->has_listed_members)
        status = call_on_handle(&input->handle, list_members, input);
    *count = status == LNK_OK ? input->members.count : 0;
    return status;
}

lnk_status lnk_input_member(lnk_input_info *info, lnk_input *input, size_t index)
{
    size_t count = 0;
    lnk_status status = lnk_input_member_count(&count, input);
    if (status == LNK_OK)
        status = check_index(session_of(input), index, count);
    return status == LNK_OK ? return_input(info, input, &input->members.items[index]) : status;
}

struct saving {
    struct bytes bytes;
    const char *path;
};

static void save(struct worker *worker, void *context)
{
    const struct saving *saving = context;
    write_whole_file(worker, saving->path, saving->bytes.data, saving->bytes.size, MODE_DATA);
}

lnk_status lnk_input_write_file(lnk_input *input, const char *path)
{
    if (!input || !path)
        return refuse_null(input);
    return call_in_session(session_of(input), save, &(struct saving){input->input.bytes, path});
}
