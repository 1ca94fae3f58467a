/* The session handle: what the host gives every link. */
#include "api/handles.h"

const char *lnk_version(void)
{
    return LIBLINK_VERSION;
}

static void start_runtime(struct runtime *runtime, lnk_allocate_function *allocate_block,
                          lnk_release_function *release_block, void *payload)
{
    runtime_init(runtime);
    runtime->allocate = allocate_block;
    runtime->release = release_block;
    runtime->allocator_payload = payload;
}

lnk_status lnk_session_new_with_allocator(lnk_session **session, lnk_allocate_function *allocate_block,
                                          lnk_release_function *release_block, void *payload)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    *session = NULL;
    if (!allocate_block != !release_block)
        return LNK_ERROR_MISUSE;
    /* A runtime holds a mutex, and so cannot be copied into the session that it has allocated. */
    struct runtime first;
    start_runtime(&first, allocate_block, release_block, payload);
    lnk_session *made = runtime_allocate(&first, sizeof *made);
    if (!made)
        return LNK_ERROR_MEMORY;
    start_runtime(&made->runtime, allocate_block, release_block, payload);
    made->handle = (struct handle){.session = made, .size = sizeof *made, .reference_count = 1};
    region_init(&made->handle.region, &made->runtime, REGION_SMALL);
    *session = made;
    return LNK_OK;
}

lnk_status lnk_session_new(lnk_session **session)
{
    return lnk_session_new_with_allocator(session, NULL, NULL, NULL);
}

void lnk_session_free(lnk_session *session)
{
    release_handle((struct handle *)session);
}

const char *lnk_session_error(const lnk_session *session)
{
    return session ? session->runtime.error : "";
}

lnk_status lnk_session_set_diagnostic_handler(lnk_session *session, lnk_diagnostic_handler *handler,
                                              void *payload)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.diagnostic_handler = handler;
    session->runtime.diagnostic_payload = payload;
    return LNK_OK;
}

lnk_status lnk_session_set_progress_handler(lnk_session *session, lnk_progress_handler *handler,
                                            void *payload)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.progress_handler = handler;
    session->runtime.progress_payload = payload;
    return LNK_OK;
}

lnk_status lnk_session_set_file_provider(lnk_session *session, lnk_file_provider *provider, void *payload)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.file_provider = provider;
    session->runtime.file_payload = payload;
    return LNK_OK;
}

lnk_status lnk_session_set_executor(lnk_session *session, lnk_executor *executor, void *payload)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.executor = executor;
    session->runtime.executor_payload = payload;
    return LNK_OK;
}

lnk_status lnk_session_set_threads(lnk_session *session, unsigned count)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.thread_count = count;
    return LNK_OK;
}

lnk_status lnk_session_set_copy_inputs(lnk_session *session, bool enabled)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.copies_inputs = enabled;
    return LNK_OK;
}

lnk_status lnk_session_set_cache_limit(lnk_session *session, size_t size)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->runtime.cache_limit = size;
    empty_caches(&session->runtime);
    return LNK_OK;
}

void lnk_session_cancel(lnk_session *session)
{
    if (session)
        atomic_store(&session->runtime.cancelled, true);
}
