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

/* Starts a link's settings from the session's. */
void inherit_settings(struct settings *settings, const lnk_session *session);

/* Returns LNK_OK, or else refuses a table that is null or in another state. */
lnk_status require_symtab_state(lnk_symtab *symtab, enum symtab_state state);
