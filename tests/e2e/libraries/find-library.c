/* find-library SESSION_KINDS LIBRARY_KINDS FOLDER...: links libx through the API, and prints the file that
 * it took. "-" leaves a preference alone. */
#include <liblink.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    lnk_session *session;
    lnk_symtab *symtab;
    lnk_session_new(&session);
    lnk_session_set_use_environment(session, true);
    if (strcmp(arguments[1], "-") != 0)
        lnk_session_set_option(session, "prefer", arguments[1]);
    for (int index = 3; index < count; index++)
        lnk_session_set_option(session, "L", arguments[index]);
    lnk_symtab_new(&symtab, session);
    lnk_symtab_add_file(symtab, "main.o");
    lnk_symtab_set_option(symtab, "push-state", NULL);
    if (strcmp(arguments[2], "-") != 0)
        lnk_symtab_set_option(symtab, "prefer", arguments[2]);
    lnk_symtab_add_library(symtab, "x");
    lnk_symtab_set_option(symtab, "pop-state", NULL);

    lnk_symbol_info symbol = {.size = sizeof symbol};
    lnk_status status = lnk_symtab_resolve(symtab);
    if (status == LNK_OK)
        status = lnk_symtab_find_symbol(&symbol, symtab, "value");
    puts(status == LNK_OK                ? symbol.file
         : status == LNK_ERROR_NOT_FOUND ? "none"
                                         : lnk_session_error(session));
    lnk_symtab_free(symtab);
    lnk_session_free(session);
    return 0;
}
