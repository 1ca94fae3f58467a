/* The life of handles. */
#include "api/handles.h"

#include "base/diagnostic.h"

#include <stdio.h>

static void run_out_of_memory(struct worker *worker, void *context)
{
    (void)context;
    stop(worker, LNK_ERROR_MEMORY);
}

lnk_status create_handle(void *result, struct handle *parent, size_t size, call_body *body, void *context)
{
    struct lnk_session *session = parent->session;
    struct handle *handle = runtime_allocate(&session->runtime, size);
    memcpy(result, (const void *)&handle, sizeof(void *));
    if (!handle)
        return call_in_session(session, run_out_of_memory, NULL);
    *handle = (struct handle){.session = session, .parent = parent, .size = size, .reference_count = 1};
    region_init(&handle->region, &session->runtime, REGION_SMALL);
    retain_handle(parent);
    lnk_status status = body ? call_on_handle(handle, body, context) : LNK_OK;
    if (status != LNK_OK) {
        release_handle(handle);
        memset(result, 0, sizeof(void *));
    }
    return status;
}

void retain_handle(struct handle *handle)
{
    handle->reference_count++;
}

void release_handle(struct handle *handle)
{
    while (handle && --handle->reference_count == 0) {
        struct handle *parent = handle->parent;
        struct runtime *runtime = &handle->session->runtime;
        region_release(&handle->region);
        if (!parent)
            runtime_release(runtime);
        runtime_free(runtime, handle, handle->size);
        handle = parent;
    }
}

lnk_status call_on_handle(struct handle *handle, call_body *body, void *context)
{
    return run_call(&handle->session->runtime, &handle->region, body, context);
}

lnk_status call_in_session(struct lnk_session *session, call_body *body, void *context)
{
    return run_call(&session->runtime, NULL, body, context);
}

static void report_misuse(struct worker *worker, void *context)
{
    fail(worker, LNK_ERROR_MISUSE, "%s", *(const char **)context);
}

lnk_status refuse_misuse(struct lnk_session *session, const char *message)
{
    if (session)
        call_in_session(session, report_misuse, (void *)&message);
    return LNK_ERROR_MISUSE;
}

lnk_status refuse_null_in(lnk_session *session, const char *function)
{
    char message[96];
    snprintf(message, sizeof message, "%s was given a null pointer", function);
    return refuse_misuse(session, message);
}

lnk_status check_index(lnk_session *session, size_t index, size_t count)
{
    if (index < count)
        return LNK_OK;
    char message[96];
    snprintf(message, sizeof message, "index %zu is not below the count, %zu", index, count);
    return refuse_misuse(session, message);
}

lnk_status return_struct(void *theirs, const void *ours, size_t size)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    if (their_size <= sizeof their_size)
        return LNK_ERROR_MISUSE;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, min_u64(size, their_size));
    *(size_t *)theirs = their_size;
    return LNK_OK;
}
