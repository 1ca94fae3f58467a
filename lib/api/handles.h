/* What is behind the session handle, and how a handle lives and dies. */
#pragma once

#include "base/memory.h"

/* The start of every handle. A handle holds a reference to its parent, and owns a region. */
struct handle {
    struct lnk_session *session;
    struct handle *parent;
    size_t size;
    size_t reference_count;
    struct region region;
};

struct lnk_session {
    struct handle handle;
    struct runtime runtime;
    struct settings *settings; /* NULL until an option is set. */
    bool reads_environment, skips_teardown;
};

/* Makes a zeroed struct of `size` bytes that starts with a handle, and runs `body` as a call on it, with the
 * new handle's region. `body` finds the handle in `*result`, which is NULL again if it fails. */
lnk_status create_handle(void *result, struct handle *parent, size_t size, call_body *body, void *context);

void retain_handle(struct handle *handle);

/* Accepts NULL. */
void release_handle(struct handle *handle);

/* Runs a call whose allocations last as long as the handle. */
lnk_status call_on_handle(struct handle *handle, call_body *body, void *context);

/* Runs a call whose allocations end with it. */
lnk_status call_in_session(struct lnk_session *session, call_body *body, void *context);

/* Reports wrong use of the API to the session, if there is one, and returns LNK_ERROR_MISUSE. */
lnk_status refuse_misuse(struct lnk_session *session, const char *message);

/* Copies a filled size-prefixed struct to the caller's, which may be of an older or newer version. */
lnk_status return_struct(void *theirs, const void *ours, size_t size);

/* The session of any handle; NULL for none. */
static inline lnk_session *session_of(const void *handle)
{
    return handle ? ((const struct handle *)handle)->session : NULL;
}

/* Refuses a call that was given a null pointer. */
#define refuse_null(handle) refuse_null_in(session_of(handle), __func__)
lnk_status refuse_null_in(lnk_session *session, const char *function);

/* Clears a result that is a pointer, and says whether there is one. */
static inline bool clear_result(void *result)
{
    return result && memset(result, 0, sizeof(void *));
}

/* Returns LNK_OK, or else refuses an index that is not below `count`. */
lnk_status check_index(lnk_session *session, size_t index, size_t count);

/* Like return_struct, but tells the handle's session why it refuses. */
static inline lnk_status return_info(const void *handle, void *theirs, const void *ours, size_t size)
{
    if (return_struct(theirs, ours, size) == LNK_OK)
        return LNK_OK;
    return refuse_misuse(session_of(handle),
                         "the struct for the result is null, or its size is not set to its sizeof");
}
