/* ldlite-dlltool: makes import libraries for Windows, from the command line of dlltool or llvm-dlltool. */
#include "common/printer.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* getopt's code for an argument that is not an option, then codes for options with no short form. */
enum {
    OPERAND = 1,
    NO_LEADING_UNDERSCORE = 256,
    LONG_FORM,
    IDENTIFY_STRICT,
    BREAK_CYCLES,
    DLL,
    OTHER
};

enum support {
    SUPPORTED,
    NEEDLESS,
    REFUSED
};

static const struct flag {
    enum support support;
    int code;
    const char *name;
    const char *value;
    const char *help;
} flags[] = {
    {SUPPORTED, 'd', "input-def", "FILE", "Read the exports from this .def file"},
    {SUPPORTED, 'd', "def", "FILE", "The same"},
    {SUPPORTED, 'l', "output-lib", "FILE", "Write the import library here"},
    {SUPPORTED, 'D', "dllname", "NAME", "Name the DLL, whatever the .def file says"},
    {SUPPORTED, 'm', "machine", "MACHINE", "i386:x86-64 (the default), i386 or arm64"},
    {SUPPORTED, 'k', "kill-at", NULL, "Import f@8 and @f@8 as f"},
    {SUPPORTED, NO_LEADING_UNDERSCORE, "no-leading-underscore", NULL,
     "Put no underscore before symbols on i386"},
    {SUPPORTED, LONG_FORM, "long-form", NULL, "Write whole objects even where short imports would do"},
    {SUPPORTED, 'I', "identify", "FILE", "Print the DLLs that an import library is for"},
    {SUPPORTED, IDENTIFY_STRICT, "identify-strict", NULL, "Fail if that is more than one"},
    {SUPPORTED, BREAK_CYCLES, "break-cycles", "FOLDER", "Write a .def file there for each backward edge"},
    {SUPPORTED, DLL, "dll", "NAME", "The objects that follow make up this DLL"},
    {SUPPORTED, 'h', "help", NULL, "Print this"},
    {SUPPORTED, 'V', "version", NULL, "Print the version"},
    {NEEDLESS, 'S', "as", "PROGRAM"},
    {NEEDLESS, 'f', "as-flags", "FLAGS"},
    {NEEDLESS, 't', "temp-prefix", "PREFIX"},
    {NEEDLESS, 'n', "no-delete"},
    {NEEDLESS, 'v', "verbose"},
    {NEEDLESS, OTHER, "deterministic-libraries"},
    {REFUSED, 'e', "output-exp", "FILE"},
    {REFUSED, 'y', "output-delaylib", "FILE"},
    {REFUSED, 'z', "output-def", "FILE"},
    {REFUSED, 'b', "base-file", "FILE"},
    {REFUSED, 'p', "ext-prefix-alias", "PREFIX"},
    {REFUSED, 'a', "add-indirect"},
    {REFUSED, 'A', "add-stdcall-alias"},
    {REFUSED, 'U', "add-underscore"},
    {REFUSED, 'C', "compat-implib"},
    {REFUSED, 'x', "no-idata4"},
    {REFUSED, 'c', "no-idata5"},
};

/* Each machine's name for -m, and how the name of a cross tool for it starts. */
static const struct {
    const char *name;
    const char *prefix;
    lnk_coff_machine code;
} machines[] = {
    {"i386:x86-64", "x86_64-", LNK_COFF_X86_64},
    {"i386", "i686-", LNK_COFF_I386},
    {"arm64", "aarch64-", LNK_COFF_ARM64},
};

struct job {
    struct printer printer;
    lnk_session *session;
    lnk_dll_graph *graph;
    const char *def_path, *library_path, *dll_name, *identified_path, *cycle_folder;
    const char *current_dll;
    lnk_coff_machine machine;
    unsigned flags;
    bool is_strict, has_objects, is_answered;
    size_t dll_count;
};

#define REFUSE(job, ...) (print_error(&(job)->printer, __VA_ARGS__), LNK_ERROR_OPTION)

static void print_flags(enum support support)
{
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (flag->support != support)
            continue;
        int width = flag->code < NO_LEADING_UNDERSCORE ? printf("  -%c, ", flag->code) : printf("      ");
        width += printf("--%s%s%s", flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
        printf("%*s%s\n", flag->help ? 32 - width : 0, "", flag->help ? flag->help : "");
    }
}

static void print_help(void)
{
    puts("Usage: ldlite-dlltool -d FILE.def -l LIBRARY [OPTION...]\n"
         "       ldlite-dlltool -I LIBRARY\n"
         "       ldlite-dlltool --break-cycles FOLDER --dll NAME OBJECT... --dll NAME OBJECT...\n");
    print_flags(SUPPORTED);
    puts("  @FILE                         Read more arguments from this file");
    puts("\nAccepted but needless, since there is no assembler and no temporary file:");
    print_flags(NEEDLESS);
}

static lnk_status choose_machine(struct job *job, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (strcmp(name, machines[i].name) == 0) {
            job->machine = machines[i].code;
            return LNK_OK;
        }
    }
    return REFUSE(job, "unknown machine %s; use i386:x86-64, i386 or arm64", name);
}

static lnk_coff_machine default_machine(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (strncmp(basename(program), machines[i].prefix, strlen(machines[i].prefix)) == 0)
            return machines[i].code;
    return LNK_COFF_X86_64;
}

static lnk_status add_object(struct job *job, const char *path)
{
    if (!job->current_dll)
        return REFUSE(job, "unexpected %s; objects go after --dll NAME, and a .def file after -d", path);
    job->has_objects = true;
    return lnk_dll_graph_add_file(job->graph, job->current_dll, path);
}

static lnk_status apply_flag(struct job *job, int code, const char *value)
{
    switch (code) {
    case OPERAND:
        return add_object(job, value);
    case 'm':
        return choose_machine(job, value);
    case 'd':
        job->def_path = value;
        break;
    case 'l':
        job->library_path = value;
        break;
    case 'D':
        job->dll_name = value;
        break;
    case 'k':
        job->flags |= LNK_IMPLIB_KILL_AT;
        break;
    case NO_LEADING_UNDERSCORE:
        job->flags |= LNK_IMPLIB_NO_LEADING_UNDERSCORE;
        break;
    case LONG_FORM:
        job->flags |= LNK_IMPLIB_LONG_FORM;
        break;
    case 'I':
        job->identified_path = value;
        break;
    case IDENTIFY_STRICT:
        job->is_strict = true;
        break;
    case BREAK_CYCLES:
        job->cycle_folder = value;
        break;
    case DLL:
        job->current_dll = value;
        break;
    case 'h':
        print_help();
        job->is_answered = true;
        break;
    case 'V':
        printf("ldlite-dlltool %s\n", lnk_version());
        job->is_answered = true;
        break;
    default:
        for (size_t i = 0; i < COUNT_OF(flags); i++)
            if (flags[i].code == code && flags[i].support == REFUSED)
                return REFUSE(job, "-%c (--%s) is not supported; see --help", code, flags[i].name);
    }
    return LNK_OK;
}

static lnk_status parse_arguments(struct job *job, int count, char *const *arguments)
{
    /* Operands come in order, and getopt prints nothing. */
    char letters[2 * COUNT_OF(flags) + 3] = "-:", *end = letters + 2;
    struct option options[COUNT_OF(flags) + 1] = {{0}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        options[i] = (struct option){flags[i].name, flags[i].value ? required_argument : no_argument, NULL,
                                     flags[i].code};
        if (flags[i].code < NO_LEADING_UNDERSCORE)
            end += sprintf(end, "%c%s", flags[i].code, flags[i].value ? ":" : "");
    }
    lnk_status status = LNK_OK;
    while (status == LNK_OK && !job->is_answered) {
        const char *argument = arguments[optind];
        int code = getopt_long(count, arguments, letters, options, NULL);
        if (code == '?')
            return REFUSE(job, "unknown option %s; see --help", argument);
        if (code == ':')
            return REFUSE(job, "%s needs a value", argument);
        if (code == -1)
            break;
        status = apply_flag(job, code, optarg);
    }
    while (status == LNK_OK && !job->is_answered && optind < count)
        status = add_object(job, arguments[optind++]);
    return status;
}

static lnk_status write_library(struct job *job)
{
    if (!job->def_path || !job->library_path)
        return REFUSE(job, "an import library needs both -d FILE.def and -l LIBRARY");
    lnk_implib *implib;
    lnk_status status = lnk_implib_new(&implib, job->session, job->machine, job->flags);
    if (status == LNK_OK && job->dll_name)
        status = lnk_implib_set_dll_name(implib, job->dll_name);
    if (status == LNK_OK)
        status = lnk_implib_add_def_file(implib, job->def_path);
    if (status == LNK_OK)
        status = lnk_implib_write_file(implib, job->library_path);
    lnk_implib_free(implib);
    return status;
}

static void count_dll(void *job, const char *name)
{
    (void)name;
    ((struct job *)job)->dll_count++;
}

static void print_dll(void *job, const char *name)
{
    (void)job;
    puts(name);
}

static lnk_status identify(struct job *job)
{
    lnk_input *library;
    lnk_status status = lnk_input_from_file(&library, job->session, job->identified_path);
    if (status == LNK_OK && job->is_strict)
        status = lnk_input_identify_dlls(library, count_dll, job);
    if (job->dll_count > 1)
        status = REFUSE(job, "%s imports from %zu DLLs, and --identify-strict allows one",
                        job->identified_path, job->dll_count);
    if (status == LNK_OK)
        status = lnk_input_identify_dlls(library, print_dll, job);
    lnk_input_free(library);
    return status;
}

static lnk_status write_backward_edge(struct job *job, size_t index)
{
    lnk_dll_edge_info edge = {.size = sizeof edge};
    lnk_status status = lnk_dll_graph_edge(&edge, job->graph, index);
    if (status != LNK_OK || !edge.is_backward)
        return status;
    char *path;
    if (asprintf(&path, "%s/%s-for-%s.def", job->cycle_folder, basename(edge.provider), basename(edge.user)) <
        0)
        return REFUSE(job, "out of memory");
    status = lnk_dll_graph_write_def(job->graph, index, path);
    if (status == LNK_OK)
        puts(path);
    free(path);
    return status;
}

static lnk_status break_cycles(struct job *job)
{
    if (!job->cycle_folder || !*job->cycle_folder || !job->has_objects)
        return REFUSE(job,
                      "breaking cycles needs --break-cycles FOLDER, and --dll NAME OBJECT... for each DLL");
    size_t count = 0;
    lnk_status status = lnk_dll_graph_edge_count(&count, job->graph);
    for (size_t i = 0; i < count && status == LNK_OK; i++)
        status = write_backward_edge(job, i);
    return status;
}

static lnk_status do_work(struct job *job)
{
    bool wants_library = job->def_path || job->library_path,
         wants_cycles = job->cycle_folder || job->current_dll;
    if (!wants_library && !wants_cycles && !job->identified_path)
        return REFUSE(job, "nothing to do; see --help");
    lnk_status status = wants_cycles ? break_cycles(job) : LNK_OK;
    if (status == LNK_OK && wants_library)
        status = write_library(job);
    if (status == LNK_OK && job->identified_path)
        status = identify(job);
    return status;
}

int main(int count, char **arguments)
{
    struct job job = {.printer = {"ldlite-dlltool"}, .machine = default_machine(arguments[0])};
    job.session = new_printing_session(&job.printer);
    if (!job.session)
        return EXIT_FAILURE;
    lnk_arguments *expanded;
    const char *const *words;
    size_t word_count;
    lnk_status status =
        lnk_arguments_expand(&expanded, job.session, (size_t)count, (const char *const *)arguments);
    if (status == LNK_OK)
        status = lnk_dll_graph_new(&job.graph, job.session);
    if (status == LNK_OK)
        status = lnk_arguments_values(&words, &word_count, expanded);
    if (status == LNK_OK)
        status = parse_arguments(&job, (int)word_count, (char *const *)words);
    if (status == LNK_OK && !job.is_answered)
        status = do_work(&job);
    lnk_arguments_free(expanded);
    lnk_dll_graph_free(job.graph);
    lnk_session_free(job.session);
    return finish_printing(&job.printer, status);
}
