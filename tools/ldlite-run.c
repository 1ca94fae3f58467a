/* ldlite-run: loads objects into its own process and calls their main. */
#include "common/printer.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] = "usage: ldlite-run [OPTION...] OBJECT... [-- ARGUMENT...]\n"
                            "Loads objects and archives into this process and calls main.\n"
                            "\n"
                            "  -L FOLDER   search this folder for libraries\n"
                            "  -l NAME     use libNAME.so, or else libNAME.a\n"
                            "  --gdb       describe the code to GDB\n"
                            "  --perf-map  list its functions in /tmp/perf-PID.map\n"
                            "  --help      print this text\n"
                            "  --version   print the version\n";

struct request {
    unsigned loader_flags;
    char *first_file; /* It is the program's name. */
    int end;          /* The index of "--", or else the count. */
};

static lnk_status refuse(struct printer *printer, const char *problem, const char *argument)
{
    print_error(printer, "%s%s; try --help", problem, argument);
    return LNK_ERROR_OPTION;
}

static lnk_status read_arguments(struct request *request, lnk_symtab *symtab, struct printer *printer,
                                 int count, char **values)
{
    lnk_status status = LNK_OK;
    int at = 1;
    for (; status == LNK_OK && at < count && strcmp(values[at], "--") != 0; at++) {
        char *argument = values[at];
        if (argument[0] != '-') {
            request->first_file = request->first_file ? request->first_file : argument;
            status = lnk_symtab_add_file(symtab, argument);
        } else if (argument[1] == 'L' || argument[1] == 'l') {
            const char *value = argument[2] ? argument + 2 : values[++at];
            if (!value)
                return refuse(printer, "a value must follow ", argument);
            status = argument[1] == 'L' ? lnk_symtab_set_option(symtab, "L", value)
                                        : lnk_symtab_add_library(symtab, value);
        } else if (strcmp(argument, "--gdb") == 0) {
            request->loader_flags |= LNK_LOADER_GDB;
        } else if (strcmp(argument, "--perf-map") == 0) {
            request->loader_flags |= LNK_LOADER_PERF_MAP;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "--version") == 0) {
            if (argument[2] == 'h')
                fputs(USAGE, stdout);
            else
                printf("ldlite-run %s\n", lnk_version());
            exit(finish_printing(printer, LNK_OK));
        } else {
            return refuse(printer, "unknown option ", argument);
        }
    }
    request->end = at;
    return status == LNK_OK && !request->first_file ? refuse(printer, "no input files", "") : status;
}

int main(int count, char **values)
{
    /* The module stays loaded until the process ends, for the sake of its threads and exit handlers. */
    static lnk_module *module;
    static struct printer printer = {"ldlite-run"};
    lnk_session *session = new_printing_session(&printer);
    if (!session)
        return 1;
    lnk_session_set_use_environment(session, true);
    struct request request = {0};
    lnk_symtab *symtab;
    lnk_loader *loader = NULL;
    void *entry = NULL;
    lnk_status status = lnk_symtab_new(&symtab, session);
    if (status == LNK_OK)
        status = read_arguments(&request, symtab, &printer, count, values);
    if (status == LNK_OK)
        status = lnk_symtab_set_option(symtab, "require-defined", "main");
    if (status == LNK_OK)
        status = lnk_loader_new(&loader, session, request.loader_flags);
    if (status == LNK_OK)
        status = lnk_module_load(&module, loader, symtab);
    if (status == LNK_OK)
        status = lnk_module_find_symbol(&entry, module, "main");
    lnk_symtab_free(symtab);
    lnk_loader_free(loader);
    lnk_session_free(session);
    if (status != LNK_OK)
        return finish_printing(&printer, status);

    signal(SIGBUS, SIG_DFL);
    int first = request.end < count ? request.end : count - 1;
    values[first] = request.first_file;
    return ((int (*)(int, char **, char **))entry)(count - first, values + first, environ);
}
