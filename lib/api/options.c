/* Options, for a session's later links or for one symbol table. */
#include "api/links.h"
#include "driver/actions.h"
#include "driver/parse.h"

struct change {
    lnk_session *session;
    struct settings *settings; /* NULL for the session's. */
    const char *name, *value;
    lnk_output_kind kind;
};

static void change_settings(struct worker *worker, void *context)
{
    struct change *change = context;
    if (!change->settings && !change->session->settings)
        change->session->settings = NEW(worker, struct settings);
    struct settings *settings = change->settings ? change->settings : change->session->settings;
    if (change->name)
        set_named_option(worker, settings, change->name, change->value);
    else
        set_output_kind(settings, change->kind);
}

lnk_status lnk_session_set_option(lnk_session *session, const char *name, const char *value)
{
    if (!session || !name)
        return refuse_null(session);
    return call_on_handle(&session->handle, change_settings, &(struct change){session, NULL, name, value});
}

lnk_status lnk_session_set_output_kind(lnk_session *session, lnk_output_kind kind)
{
    if (kind == LNK_OUTPUT_MODULE)
        return refuse_misuse(session, "a module is made by lnk_module_load");
    if (!session || (unsigned)kind > LNK_OUTPUT_MODULE)
        return refuse_misuse(session, "there is no such kind of output");
    return call_on_handle(&session->handle, change_settings, &(struct change){session, .kind = kind});
}

lnk_status lnk_symtab_set_option(lnk_symtab *symtab, const char *name, const char *value)
{
    if (!symtab || !name)
        return refuse_null(symtab);
    if (require_symtab_state(symtab, SYMTAB_OPEN) != LNK_OK)
        return LNK_ERROR_MISUSE;
    return call_on_handle(&symtab->handle, change_settings,
                          &(struct change){session_of(symtab), &symtab->link.settings, name, value});
}

lnk_status lnk_session_set_use_environment(lnk_session *session, bool enabled)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->reads_environment = enabled;
    return LNK_OK;
}

lnk_status lnk_session_set_skip_teardown(lnk_session *session, bool enabled)
{
    if (!session)
        return LNK_ERROR_MISUSE;
    session->skips_teardown = enabled;
    return LNK_OK;
}

void inherit_settings(struct settings *settings, const lnk_session *session)
{
    copy_settings(settings, session->settings);
    settings->reads_environment = session->reads_environment;
}
