/* Reading files. */
#include "base/file.h"

#include "base/diagnostic.h"
#include "base/mapped_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Copying a small file costs less than mapping it, and keeps a link of very many objects under the kernel's
 * limit on mappings. */
enum {
    SMALLEST_MAPPED_FILE = 48 << 10,
    STREAM_STEP = 64 << 10
};

struct open_file {
    const char *path;
    int descriptor;
    struct bytes contents;
    int error;
};

/* Reads a regular file of known size, or else a stream to its end. */
static void copy_contents(struct worker *worker, struct open_file *file, bool is_stream, size_t size)
{
    struct buffer buffer = {allocate_uncleared(worker, size + 1, 1), 0, size + 1};
    while (is_stream || buffer.size < size) {
        size_t step = is_stream ? STREAM_STEP : size - buffer.size;
        ssize_t count = read(file->descriptor, buffer_extend(worker, &buffer, step), step);
        buffer.size -= step - (count > 0 ? (size_t)count : 0);
        if (count < 0 && errno != EINTR)
            file->error = errno;
        if (count == 0 || file->error)
            break;
    }
    file->contents = (struct bytes){(const uint8_t *)buffer.data, buffer.size};
}

static void load_small_file(struct worker *worker, struct open_file *file, const struct stat *status)
{
    struct use *use = find_copy(worker, file->path, status, &file->contents);
    if (file->contents.data)
        return;
    copy_contents(worker, file, false, (size_t)status->st_size);
    if (use && !file->error && file->contents.size == (size_t)status->st_size)
        file->contents = keep_copy(worker, use, status, file->contents);
}

static void load_contents(struct worker *worker, void *context)
{
    struct open_file *file = context;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        file->error = errno;
    else if (!S_ISREG(status.st_mode) || worker->call->runtime->copies_inputs)
        copy_contents(worker, file, S_ISFIFO(status.st_mode) || S_ISDIR(status.st_mode),
                      (size_t)status.st_size);
    else if (status.st_size < SMALLEST_MAPPED_FILE)
        load_small_file(worker, file, &status);
    else if (!map_file(worker, file->path, file->descriptor, &status, &file->contents))
        file->error = errno;
}

static bool ask_provider(struct worker *worker, const char *path, struct bytes *contents)
{
    struct runtime *runtime = worker->call->runtime;
    const void *data = NULL;
    size_t size = 0;
    if (!runtime->file_provider || !runtime->file_provider(runtime->file_payload, path, &data, &size))
        return false;
    *contents = data ? (struct bytes){data, size} : (struct bytes){(const uint8_t *)"", 0};
    return true;
}

bool try_read_file(struct worker *worker, const char *path, struct bytes *contents)
{
    if (ask_provider(worker, path, contents))
        return true;
    struct open_file file = {.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor < 0)
        return false;
    bool finished = run_guarded(worker, load_contents, &file);
    close(file.descriptor);
    if (!finished)
        stop(worker, LNK_OK);
    *contents = file.contents;
    errno = file.error;
    return file.error == 0;
}

struct bytes read_file(struct worker *worker, const char *path)
{
    struct bytes contents;
    if (!try_read_file(worker, path, &contents))
        fail_with_errno(worker, "open", path);
    return contents;
}

bool file_exists(struct worker *worker, const char *path)
{
    struct bytes contents;
    struct stat status;
    return ask_provider(worker, path, &contents) || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
}

struct open_folder {
    DIR *stream;
    string_vector *names;
    int error;
};

static void read_names(struct worker *worker, void *context)
{
    struct open_folder *folder = context;
    for (const struct dirent *entry; errno = 0, entry = readdir(folder->stream);)
        PUSH(worker, folder->names, copy_string(worker, entry->d_name));
    folder->error = errno;
}

bool list_folder(struct worker *worker, const char *path, string_vector *names)
{
    struct open_folder folder = {opendir(path), names};
    if (!folder.stream)
        return false;
    bool finished = run_guarded(worker, read_names, &folder);
    closedir(folder.stream);
    if (!finished)
        stop(worker, LNK_OK);
    errno = folder.error;
    return folder.error == 0;
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_beside(struct worker *worker, const char *neighbour, const char *name)
{
    if (name[0] == '/')
        return name;
    return format_string(worker, "%.*s%s", (int)(path_leaf(neighbour) - neighbour), neighbour, name);
}
