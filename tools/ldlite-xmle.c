/* Links TAME's xmlo objects, with the command line, exit codes and output streams of tameld. */
#include "common/printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

static const char TOOL[] = "ldlite-xmle";
static const char USAGE[] = "Usage: ldlite-xmle [--emit xmle|dot] -o OUTPUT FILE\n"
                            "\n"
                            "Links the xmlo object FILE and all that it imports.\n"
                            "\n"
                            "Options:\n"
                            "    -o, --output OUTPUT  the file to write\n"
                            "        --emit xmle      write the linked program (the default)\n"
                            "        --emit dot       write its graph, for Graphviz\n"
                            "    -h, --help           print this help\n";

struct command {
    const char *file, *output, *emit;
    bool wants_help;
};

/* Always returns false. */
static bool refuse(const char *reason, const char *argument)
{
    print_error(&(struct printer){TOOL}, "%s%s", reason, argument);
    return false;
}

/* Whether the argument is the option `name`. Sets `value` to what is joined to it, or to NULL. */
static bool is_option(const char *argument, const char *name, const char **value)
{
    size_t length = strlen(name);
    bool is_long = name[1] == '-';
    if (strncmp(argument, name, length) != 0 || (is_long && argument[length] && argument[length] != '='))
        return false;
    *value = argument[length] ? argument + length + is_long : NULL;
    return true;
}

/* getopt_long will not do: it takes abbreviations, and tameld does not. */
static bool parse_arguments(struct command *command, char **arguments)
{
    for (bool takes_options = true; *arguments; arguments++) {
        const char *argument = *arguments, *value = NULL, **field = NULL;
        if (!takes_options || argument[0] != '-' || !argument[1]) {
            if (command->file)
                return refuse("more than one FILE: ", argument);
            command->file = argument;
        } else if (strcmp(argument, "--") == 0) {
            takes_options = false;
        } else if (strcmp(argument, "-h") == 0 || strcmp(argument, "--help") == 0) {
            if (command->wants_help)
                return refuse("repeated option: ", argument);
            command->wants_help = true;
        } else if (is_option(argument, "-o", &value) || is_option(argument, "--output", &value)) {
            field = &command->output;
        } else if (is_option(argument, "--emit", &value)) {
            field = &command->emit;
        } else {
            return refuse("unknown option: ", argument);
        }
        if (field && *field)
            return refuse("repeated option: ", argument);
        if (field && !(*field = value ? value : *++arguments))
            return refuse("a value must follow ", argument);
    }
    return true;
}

static bool is_complete(const struct command *command)
{
    if (!command->file)
        return refuse("no FILE to link", "");
    if (!command->output)
        return refuse("no OUTPUT: name one with -o", "");
    if (command->emit && strcmp(command->emit, "xmle") != 0 && strcmp(command->emit, "dot") != 0)
        return refuse("--emit takes xmle or dot, not ", command->emit);
    return true;
}

/* tameld prints its errors on the standard output. */
static void print_like_tameld(void *printer, const lnk_diagnostic *diagnostic)
{
    if (diagnostic->severity == LNK_SEVERITY_ERROR)
        printf("error: %s\n", diagnostic->message);
    else
        print_diagnostic(printer, diagnostic);
}

static bool is_xmlo(lnk_input *input)
{
    lnk_input_info info = {.size = sizeof info};
    if (lnk_input_describe(&info, input) == LNK_OK && info.kind == LNK_INPUT_XMLO)
        return true;
    printf("error: %s: not an xmlo object: %s\n", info.name,
           info.byte_count ? "it does not start with an XML tag in UTF-8" : "the file is empty");
    return false;
}

static bool link_program(const struct command *command, lnk_session *session)
{
    lnk_input *input = NULL;
    lnk_symtab *symtab = NULL;
    lnk_layout *layout = NULL;
    lnk_output *output = NULL;
    bool draws = command->emit && strcmp(command->emit, "dot") == 0;
    bool has_linked = lnk_input_from_file(&input, session, command->file) == LNK_OK && is_xmlo(input) &&
                      lnk_symtab_new(&symtab, session) == LNK_OK &&
                      lnk_symtab_add_input(symtab, input) == LNK_OK && lnk_symtab_resolve(symtab) == LNK_OK &&
                      lnk_layout_new(&layout, symtab) == LNK_OK &&
                      (draws ? lnk_output_new_graph : lnk_output_new)(&output, layout) == LNK_OK &&
                      lnk_output_write_file(output, command->output) == LNK_OK;
    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    lnk_input_free(input);
    return has_linked;
}

int main(int argument_count, char **arguments)
{
    struct printer printer = {TOOL};
    struct command command = {0};
    bool is_understood = parse_arguments(&command, arguments + (argument_count > 0));
    if (!is_understood || command.wants_help || !is_complete(&command)) {
        fputs(USAGE, stdout);
        return is_understood && command.wants_help ? finish_printing(&printer, LNK_OK) : EX_USAGE;
    }
    lnk_session *session = new_printing_session(&printer);
    lnk_session_set_diagnostic_handler(session, print_like_tameld, &printer);
    bool has_linked = session && link_program(&command, session);
    lnk_session_free(session);
    if (!has_linked)
        printf("fatal: failed to link %s\n", command.output);
    return finish_printing(&printer, LNK_OK) == 0 && has_linked ? EXIT_SUCCESS : EXIT_FAILURE;
}
