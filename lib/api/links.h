/* What is behind the handles of a link's phases. */
#pragma once

#include "api/handles.h"
#include "input/contents.h"
#include "model/layout.h"

struct lnk_input {
    struct handle handle;
    struct input input;
    struct notebook *notebook;
    bool was_linked;
    bool has_listed_members;
    input_vector members;
};

/* NULL the first time, since most inputs are linked only once. */
struct notebook *notebook_of_input(struct worker *worker, lnk_input *input);

enum symtab_state {
    SYMTAB_OPEN,
    SYMTAB_RESOLVED,
    SYMTAB_FAILED
};

struct lnk_symtab {
    struct handle handle;
    enum symtab_state state;
    struct link link;
    bool has_listed_symbols;
    keyed_vector symbols; /* The values are ids. */
};

struct lnk_layout {
    struct handle handle;
    const struct layout *layout;
    const struct reason *reasons; /* NULL until someone asks why something is live. */
};

struct lnk_output {
    struct handle handle;
    const struct layout *layout;
    bool is_graph;
    struct bytes bytes;
};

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

/* Starts a link's settings from the session's. */
void inherit_settings(struct settings *settings, const lnk_session *session);

/* Returns LNK_OK, or else refuses a table that is null or in another state. */
lnk_status require_symtab_state(lnk_symtab *symtab, enum symtab_state state);
