/* describe-link [OPTION=VALUE | FILE]...: resolves and lays out a link, and prints all that the API tells of
 * its files and symbols. */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static lnk_session *session;

static void check(lnk_status status)
{
    if (status != LNK_OK) {
        fprintf(stderr, "%s\n", lnk_session_error(session));
        exit(1);
    }
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void print_files(lnk_symtab *symtab)
{
    size_t count = 0;
    check(lnk_symtab_file_count(&count, symtab));
    for (size_t index = 0; index < count; index++) {
        lnk_file_info file = {.size = sizeof file};
        check(lnk_symtab_file(&file, symtab, index));
        printf("file %s %s for %s by %s\n", file.file, or_dash(file.member), or_dash(file.wanted_symbol),
               or_dash(file.wanted_by));
    }
}

static void print_symbols(lnk_symtab *symtab, lnk_layout *layout)
{
    size_t count = 0;
    check(lnk_symtab_symbol_count(&count, symtab));
    for (size_t index = 0; index < count; index++) {
        lnk_symbol_info symbol = {.size = sizeof symbol};
        check(lnk_symtab_symbol(&symbol, symtab, index));
        printf("symbol %s in %s %s\n", symbol.name, symbol.file, or_dash(symbol.member));
        const char *chain = NULL;
        lnk_status status = lnk_layout_why_live(&chain, layout, symbol.name);
        check(status == LNK_ERROR_NOT_FOUND ? LNK_OK : status);
        printf("live %s\n", or_dash(chain));
    }
}

int main(int count, char **arguments)
{
    lnk_symtab *symtab = NULL;
    lnk_layout *layout = NULL;
    check(lnk_session_new(&session));
    check(lnk_symtab_new(&symtab, session));
    for (int index = 1; index < count; index++) {
        char *value = strchr(arguments[index], '=');
        if (value)
            *value++ = '\0';
        check(value ? lnk_symtab_set_option(symtab, arguments[index], value)
                    : lnk_symtab_add_file(symtab, arguments[index]));
    }
    check(lnk_symtab_resolve(symtab));
    check(lnk_layout_new(&layout, symtab));
    print_files(symtab);
    print_symbols(symtab, layout);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_session_free(session);
    return 0;
}
