/* ldlite: links by GNU ld's command line. */
#include "common/printer.h"
#include "common/teardown.h"

static lnk_status link_by_arguments(lnk_session *session, struct printer *printer, int count, char **values,
                                    bool *may_fork)
{
    lnk_arguments *arguments;
    const char *const *words;
    size_t word_count;
    lnk_invocation *invocation = NULL;
    lnk_invocation_info info = {.size = sizeof info};
    lnk_status status = lnk_arguments_expand(&arguments, session, (size_t)count, (const char *const *)values);
    if (status == LNK_OK)
        status = lnk_arguments_values(&words, &word_count, arguments);
    if (status == LNK_OK)
        status = lnk_invocation_parse(&invocation, session, word_count, words);
    if (status == LNK_OK && lnk_invocation_describe(&info, invocation) == LNK_OK) {
        printer->color = info.color;
        *may_fork &= info.may_fork;
        status = lnk_invocation_run(invocation);
    }
    lnk_invocation_free(invocation);
    lnk_arguments_free(arguments);
    return status;
}

int main(int count, char **values)
{
    struct printer printer = {"ldlite"};
    lnk_session *session = new_printing_session(&printer);
    if (!session)
        return 1;
    lnk_session_set_use_environment(session, true);
    bool may_fork = false;
#ifndef CHECKS_FOR_LEAKS
    lnk_session_set_skip_teardown(session, true);
    may_fork = true;
#endif
    lnk_status status =
        link_by_arguments(session, &printer, count > 0 ? count - 1 : 0, values + 1, &may_fork);
    lnk_session_free(session);
    int exit_status = finish_printing(&printer, status);
    if (may_fork && exit_status == 0)
        leave_teardown_to_child();
    return exit_status;
}
