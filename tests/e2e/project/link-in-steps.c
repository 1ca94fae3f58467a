/* link-in-steps THREADS [--OPTION[=VALUE] | FILE]...: links through the five handles, to standard output. */

#include <liblink.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(lnk_status status, const lnk_session *session)
{
    if (status != LNK_OK) {
        fprintf(stderr, "%s: %s\n", lnk_status_text(status), session ? lnk_session_error(session) : "");
        exit(1);
    }
}

static void add_argument(lnk_symtab *symtab, lnk_session *session, char *argument)
{
    if (strncmp(argument, "--", 2) == 0) {
        char *value = strchr(argument, '=');
        if (value)
            *value++ = '\0';
        require(lnk_symtab_set_option(symtab, argument + 2, value), session);
        return;
    }
    lnk_input *input;
    require(lnk_input_from_file(&input, session, argument), session);
    require(lnk_symtab_add_input(symtab, input), session);
    lnk_input_free(input);
}

int main(int count, char **arguments)
{
    lnk_session *session;
    require(lnk_session_new(&session), NULL);
    require(lnk_session_set_threads(session, (unsigned)strtoul(arguments[1], NULL, 10)), session);

    lnk_symtab *symtab;
    require(lnk_symtab_new(&symtab, session), session);
    for (int i = 2; i < count; i++)
        add_argument(symtab, session, arguments[i]);
    require(lnk_symtab_resolve(symtab), session);

    lnk_layout *layout;
    lnk_output *output;
    const void *bytes;
    size_t size;
    require(lnk_layout_new(&layout, symtab), session);
    require(lnk_output_new(&output, layout), session);
    require(lnk_output_bytes(&bytes, &size, output), session);
    bool written = fwrite(bytes, 1, size, stdout) == size;

    lnk_session_free(session);
    lnk_symtab_free(symtab);
    lnk_layout_free(layout);
    lnk_output_free(output);
    return written ? 0 : 1;
}
