/* Makes each allocation and each system call of a link fail in turn.
 *
 *     fail-each [--calls | --signal=N] ARGUMENT...
 *     fail-each [--calls] --load OBJECT...
 *
 * The first links like ldlite; the output must be `out/file`, alone in its folder. The second loads into this
 * process, and expects 42 from `answer`. With --calls, allocations are spared, which suits large links. With
 * --signal, each system call meets that signal instead of failing.
 *
 * Each attempt must succeed with the right output, or fail with a message and leave the old one. Then the
 * same session must link properly, and give back all its memory and descriptors. */
#include "budget.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT "out/file"
#define OLD_OUTPUT "old"

enum {
    THREAD_COUNT = 3
};

/* With threads the number of steps varies, so a single sweep over all kinds could miss one. */
static const char *const KINDS[] = {"allocation", "open64",      "read",         "mmap64",
                                    "mprotect",   "fallocate64", "pwrite64",     "write",
                                    "linkat",     "rename",      "memfd_create", "pthread_create"};

static size_t kind;
static atomic_long countdown; /* The step of that kind that takes it to zero fails. */
static long turn;
static int fatal_signal;
static const char *_Atomic victim;

static bool fails(const char *name)
{
    if (strcmp(name, KINDS[kind]) != 0 || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    victim = name;
    if (fatal_signal) {
        dprintf(STDOUT_FILENO, "%s", name);
        kill(getpid(), fatal_signal);
    }
    return !fatal_signal;
}

#define WRAP(type, name, failure, parameters, arguments) \
    type __real_##name parameters;                       \
    type __wrap_##name parameters;                       \
    type __wrap_##name parameters                        \
    {                                                    \
        if (!fails(#name))                               \
            return __real_##name arguments;              \
        errno = EIO;                                     \
        return failure;                                  \
    }

/* clang-format off */
WRAP(int, open64, -1, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(ssize_t, read, -1, (int file, void *to, size_t size), (file, to, size))
WRAP(void *, mmap64, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(int, mprotect, -1, (void *at, size_t size, int access), (at, size, access))
WRAP(int, fallocate64, -1, (int file, int mode, off_t offset, off_t size), (file, mode, offset, size))
WRAP(ssize_t, pwrite64, -1, (int file, const void *from, size_t size, off_t offset), (file, from, size, offset))
WRAP(ssize_t, write, -1, (int file, const void *from, size_t size), (file, from, size))
WRAP(int, linkat, -1, (int folder, const char *from, int other, const char *to, int flags),
     (folder, from, other, to, flags))
WRAP(int, rename, -1, (const char *from, const char *to), (from, to))
WRAP(int, memfd_create, -1, (const char *name, unsigned flags), (name, flags))
WRAP(int, pthread_create, EAGAIN, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *with),
     (thread, how, run, with))
/* clang-format on */

static bool refuses_memory(void)
{
    return fails("allocation");
}

static void require(bool holds, const char *what, const lnk_session *session)
{
    if (holds)
        return;
    fprintf(stderr, "step %ld, %s: %s\n%s\n", turn, victim ? victim : "no fault", what,
            lnk_session_error(session));
    exit(1);
}

static size_t count_entries(const char *path)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

struct contents {
    size_t size;
    char bytes[4 << 20];
};

static void read_output(struct contents *contents)
{
    FILE *file = fopen(OUTPUT, "r");
    require(file, "the output is gone", NULL);
    contents->size = fread(contents->bytes, 1, sizeof contents->bytes, file);
    fclose(file);
}

static bool output_is(const char *bytes, size_t size)
{
    static struct contents now;
    read_output(&now);
    return now.size == size && memcmp(now.bytes, bytes, size) == 0;
}

static struct contents right;

static bool output_is_old_or_new(void)
{
    return output_is(right.bytes, right.size) || output_is(OLD_OUTPUT, strlen(OLD_OUTPUT));
}

static lnk_status link_file(lnk_session *session, int count, char **values)
{
    unlink(OUTPUT);
    FILE *old = fopen(OUTPUT, "w");
    require(old && fputs(OLD_OUTPUT, old) >= 0 && fclose(old) == 0, "cannot write " OUTPUT, NULL);
    lnk_status status = lnk_session_link(session, (size_t)count, (const char *const *)values);
    if (right.size == 0)
        read_output(&right);
    require(status == LNK_OK ? output_is(right.bytes, right.size) : output_is_old_or_new(),
            "the output is wrong", session);
    require(count_entries("out") == 3, "a temporary file is left", session);
    return status;
}

static lnk_status load_module(lnk_session *session, int count, char **values)
{
    lnk_loader *loader;
    lnk_symtab *symtab = NULL;
    lnk_module *module = NULL;
    void *answer;
    lnk_status status = lnk_loader_new(&loader, session, LNK_LOADER_GDB);
    if (status == LNK_OK)
        status = lnk_symtab_new(&symtab, session);
    for (int index = 1; index < count && status == LNK_OK; index++)
        status = lnk_symtab_add_file(symtab, values[index]);
    if (status == LNK_OK)
        status = lnk_module_load(&module, loader, symtab);
    if (status == LNK_OK)
        status = lnk_module_find_symbol(&answer, module, "answer");
    require(status != LNK_OK || ((int (*)(void))answer)() == 42, "the module is wrong", session);
    lnk_module_free(module);
    lnk_symtab_free(symtab);
    lnk_loader_free(loader);
    return status;
}

static void count_errors(void *count, const lnk_diagnostic *diagnostic)
{
    *(int *)count += diagnostic->severity == LNK_SEVERITY_ERROR;
}

/* Returns whether the link came as far as the fault. */
static bool try_turn(int count, char **values)
{
    lnk_status (*link)(lnk_session *, int, char **) = strcmp(values[0], "--load") ? link_file : load_module;
    size_t descriptor_count = count_entries("/proc/self/fd");
    struct budget budget = {SIZE_MAX, .refuses = refuses_memory};
    lnk_session *session;
    int error_count = 0;
    victim = NULL;
    countdown = turn;
    if (open_budgeted_session(&session, &budget) == LNK_OK) {
        lnk_session_set_threads(session, THREAD_COUNT);
        lnk_session_set_diagnostic_handler(session, count_errors, &error_count);
        lnk_status status = link(session, count, values);
        countdown = 0;
        require(status == LNK_OK || victim, "the link fails by itself", session);
        require(status == LNK_OK || error_count > 0, "there is no message", session);
        require(status == LNK_OK || status == LNK_ERROR_MEMORY || strcmp(victim, "allocation") != 0,
                "the status is not LNK_ERROR_MEMORY", session);
        require(status == LNK_OK || link(session, count, values) == LNK_OK, "the session is spoilt", session);
        lnk_session_free(session);
    }
    require(budget.held == 0, "memory is left", NULL);
    require(count_entries("/proc/self/fd") == descriptor_count, "a descriptor is left", NULL);
    return victim != NULL;
}

/* Likewise, in a process that the signal ends. Adds to the line if a temporary file is left. */
static bool try_signal(int count, char **values)
{
    if (fork() == 0) {
        signal(fatal_signal, SIG_DFL);
        _exit(try_turn(count, values));
    }
    int status;
    wait(&status);
    require(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == fatal_signal), "the signal was lost",
            NULL);
    require(output_is_old_or_new(), "the output is wrong", NULL);
    glob_t left;
    if (glob("out/.liblink-*", 0, NULL, &left) == 0 && unlink(left.gl_pathv[0]) == 0)
        dprintf(STDOUT_FILENO, " leaves a file");
    globfree(&left);
    dprintf(STDOUT_FILENO, "\n");
    return status != 0;
}

/* Prints a line for each turn, with what failed. */
int main(int count, char **values)
{
    require(count > 2, "there are too few arguments", NULL);
    if (strncmp(values[1], "--signal=", strlen("--signal=")) == 0)
        fatal_signal = (int)strtol(values[1] + strlen("--signal="), NULL, 10);
    bool spares_allocations = fatal_signal || strcmp(values[1], "--calls") == 0;
    int skipped = spares_allocations ? 2 : 1;
    mkdir("out", 0777);
    try_turn(count - skipped, values + skipped);
    for (kind = spares_allocations ? 1 : 0; kind < sizeof KINDS / sizeof *KINDS; kind++)
        for (turn = 1; (fatal_signal ? try_signal : try_turn)(count - skipped, values + skipped); turn++)
            if (!fatal_signal)
                puts(victim);
    return 0;
}
