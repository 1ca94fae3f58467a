/* Splits the fuzzer's bytes into a case, and keeps the library away from the machine's files and programs. */
#include "harness.h"

#include "budget.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum {
    MEMORY_LIMIT = 48 << 20
};

static bool is_running;
static volatile size_t touched;

int __real_open64(const char *path, int flags, mode_t mode);
int __wrap_open64(const char *path, int flags, mode_t mode);
int __wrap_socketpair(void);

int __wrap_open64(const char *path, int flags, mode_t mode)
{
    if (!is_running || strcmp(path, "/dev/null") == 0)
        return __real_open64(path, flags, mode);
    errno = ENOENT;
    return -1;
}

/* Without its socket no plugin is started. */
int __wrap_socketpair(void)
{
    errno = EPERM;
    return -1;
}

void touch(const char *text)
{
    touched = text ? strlen(text) : 0;
}

static void read_diagnostic(void *payload, const lnk_diagnostic *diagnostic)
{
    (void)payload;
    static int shows = -1;
    if (shows < 0)
        shows = getenv("SHOW_DIAGNOSTICS") != NULL;
    if (shows)
        fprintf(stderr, "%s\n", diagnostic->message);
    touch(diagnostic->message);
}

static bool provide_file(void *payload, const char *path, const void **bytes, size_t *size)
{
    const struct fuzz_case *given = payload;
    path += strncmp(path, "./", 2) == 0 ? 2 : 0;
    for (const struct case_file *file = given->files; file < given->files + given->file_count; file++) {
        if (strcmp(file->name, path) == 0) {
            *bytes = file->bytes;
            *size = file->size;
            return true;
        }
    }
    return false;
}

static const char *find_mark(const char *start, const char *end)
{
    const char *mark = memmem(start, (size_t)(end - start), FILE_MARK, strlen(FILE_MARK));
    return mark ? mark : end;
}

static void split_files(struct fuzz_case *given, const char *mark, const char *end)
{
    while (mark < end && given->file_count < MOST_FILES) {
        const char *name = mark + strlen(FILE_MARK);
        mark = find_mark(name, end);
        const char *name_end = memchr(name, '\n', (size_t)(mark - name));
        if (!name_end)
            continue;
        size_t size = (size_t)(mark - name_end - 1);
        given->files[given->file_count++] = (struct case_file){
            strndup(name, (size_t)(name_end - name)), memcpy(malloc(size), name_end + 1, size), size};
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *start = (const char *)data, *mark = find_mark(start, start + size);
    struct fuzz_case given = {0};
    char *command = strndup(start, (size_t)(mark - start)), *rest = command;
    while (rest && given.argument_count < MOST_ARGUMENTS)
        given.arguments[given.argument_count++] = strsep(&rest, "\n");
    split_files(&given, mark, start + size);

    struct budget budget = {MEMORY_LIMIT};
    open_budgeted_session(&given.session, &budget);
    lnk_session_set_diagnostic_handler(given.session, read_diagnostic, NULL);
    lnk_session_set_file_provider(given.session, provide_file, &given);
    lnk_session_set_threads(given.session, 1);
    is_running = true;
    run_case(&given);
    is_running = false;
    lnk_session_free(given.session);
    if (budget.held != 0) {
        fprintf(stderr, "%zu bytes were not returned\n", budget.held);
        abort();
    }
    for (size_t index = 0; index < given.file_count; index++) {
        free(given.files[index].name);
        free(given.files[index].bytes);
    }
    free(command);
    return 0;
}
