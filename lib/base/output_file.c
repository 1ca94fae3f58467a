/* Writing files, atomically. */
#include "base/output_file.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/old_output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

struct output_file {
    const char *path;
    int descriptor;
    bool is_open;
    atomic_bool has_failed; /* Of the writes that fail, only the first is reported. */
    uint64_t size;
    uint8_t *stream_image;         /* For a device or pipe, which takes its bytes in order at the end. */
    char temporary_path[PATH_MAX]; /* Empty while the file has no name. */
};

static void discard(void *state)
{
    struct output_file *file = state;
    if (file->is_open)
        close(file->descriptor);
    if (file->temporary_path[0])
        unlink(file->temporary_path);
}

static const char *invent_path(struct worker *worker, const struct output_file *file)
{
    const char *leaf = format_string(worker, ".liblink-%x-%llx", (unsigned)gettid(),
                                     (unsigned long long)clock_nanoseconds());
    return path_beside(worker, file->path, leaf);
}

/* A file with no name vanishes however the process ends, but not every file system has them, and naming one
 * later needs /proc. */
static void open_temporary(struct worker *worker, struct output_file *file, enum file_mode mode)
{
    file->descriptor = -1;
    if (access("/proc/self/fd", X_OK) == 0)
        file->descriptor = open(path_beside(worker, file->path, "."), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (file->descriptor < 0) {
        const char *name = invent_path(worker, file);
        file->descriptor = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
        if (file->descriptor < 0)
            fail_with_errno(worker, "create", file->path);
        snprintf(file->temporary_path, sizeof file->temporary_path, "%s", name);
    }
    file->is_open = true;
}

static bool lies_in_memory(const struct output_file *file)
{
    struct statfs system;
    return fstatfs(file->descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

/* Claiming the space now finds a full disk early. It also spares ext4 a flush when the file replaces the old
 * one. But on tmpfs it would bring in every page while the other workers wait. The size limit is checked here
 * because the kernel's answer to passing it is a signal. */
static void claim_space(struct worker *worker, struct output_file *file)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && file->size > limit.rlim_cur) {
        errno = EFBIG;
        fail_with_errno(worker, "write", file->path);
    }
    bool claims = file->size > 0 && !lies_in_memory(file);
    if (claims && fallocate(file->descriptor, 0, 0, (off_t)file->size) == 0)
        return;
    if ((claims && errno != EOPNOTSUPP) || ftruncate(file->descriptor, (off_t)file->size) != 0)
        fail_with_errno(worker, "write", file->path);
}

/* Whether the path leads to a device or a pipe, or names an open descriptor as /dev/stdout does. */
static bool is_stream(struct worker *worker, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return !S_ISREG(status.st_mode) || starts_with(path, "/dev/fd/") || starts_with(path, "/dev/std") ||
               starts_with(path, "/proc/self/fd/");
    /* A passing fault must not get a device replaced by a file. */
    if (errno == ENOMEM || errno == EIO)
        fail_with_errno(worker, "create", path);
    return false;
}

struct output_file *create_output_file(struct worker *worker, const char *path, uint64_t size,
                                       enum file_mode mode)
{
    struct output_file *file = add_cleanup(worker, &worker->call->scratch, discard, sizeof *file);
    file->path = path;
    file->size = size;
    if (!is_stream(worker, path)) {
        open_temporary(worker, file, mode);
        claim_space(worker, file);
        return file;
    }
    file->stream_image = allocate(worker, size);
    file->descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (file->descriptor < 0)
        fail_with_errno(worker, "write", path);
    file->is_open = true;
    return file;
}

static void write_fully(struct worker *worker, struct output_file *file, uint64_t offset, const uint8_t *data,
                        size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = file->stream_image
                            ? write(file->descriptor, data + done, size - done)
                            : pwrite(file->descriptor, data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) {
            if (atomic_exchange(&file->has_failed, true))
                stop(worker, LNK_OK);
            fail_with_errno(worker, "write", file->path);
        }
        done += count > 0 ? (size_t)count : 0;
    }
}

void write_output_range(struct worker *worker, struct output_file *file, uint64_t offset, const void *data,
                        size_t size)
{
    if (!file->stream_image)
        write_fully(worker, file, offset, data, size);
    else if (size > 0)
        memcpy(file->stream_image + offset, data, size);
}

void cache_output_range(const struct output_file *file, uint64_t offset, size_t size)
{
    if (!file->stream_image)
        readahead(file->descriptor, (off_t)offset, size);
}

static void give_temporary_name(struct worker *worker, struct output_file *file)
{
    const char *name = invent_path(worker, file);
    const char *handle = format_string(worker, "/proc/self/fd/%d", file->descriptor);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        fail_with_errno(worker, "create", file->path);
    snprintf(file->temporary_path, sizeof file->temporary_path, "%s", name);
}

static void close_output(struct worker *worker, struct output_file *file)
{
    file->is_open = false;
    if (close(file->descriptor) != 0)
        fail_with_errno(worker, "write", file->path);
}

static void send_stream(struct worker *worker, void *context)
{
    struct output_file *file = context;
    write_fully(worker, file, 0, file->stream_image, file->size);
    close_output(worker, file);
}

static void replace_old_file(struct worker *worker, void *context)
{
    struct output_file *file = context;
    if (!file->temporary_path[0])
        give_temporary_name(worker, file);
    close_output(worker, file);
    hold_old_output(worker, file->path);
    if (rename(file->temporary_path, file->path) != 0)
        fail_with_errno(worker, "replace", file->path);
    file->temporary_path[0] = '\0';
}

/* While a file has its temporary name, signals wait. A stream may block, so only those that a failed write
 * raises are held back then, and they are taken before the host can see them. */
void commit_output_file(struct worker *worker, struct output_file *file)
{
    stop_on_error(worker);
    sigset_t held, previous;
    (file->stream_image ? sigemptyset : sigfillset)(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    bool went_well = run_guarded(worker, file->stream_image ? send_stream : replace_old_file, file);
    if (!went_well && file->stream_image)
        sigtimedwait(&held, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!went_well)
        stop(worker, LNK_OK);
}

void write_whole_file(struct worker *worker, const char *path, const void *data, size_t size,
                      enum file_mode mode)
{
    struct output_file *file = create_output_file(worker, path, size, mode);
    write_output_range(worker, file, 0, data, size);
    commit_output_file(worker, file);
}
