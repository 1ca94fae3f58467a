/* A mapping holds the file rather than a descriptor, which a host may close behind our back. */
#include "base/old_output.h"

#include "base/parallel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_HELD = 256 << 10
};

static void unmap(void *mapping)
{
    munmap(mapping, 1);
}

void drop_old_output(struct runtime *runtime)
{
    if (runtime->old_output)
        unmap(runtime->old_output);
    runtime->old_output = NULL;
}

void drop_old_output_aside(struct worker *worker)
{
    struct runtime *runtime = worker->call->runtime;
    if (runtime->old_output)
        run_aside(worker, unmap, runtime->old_output);
    runtime->old_output = NULL;
}

void hold_old_output(struct worker *worker, const char *path)
{
    struct runtime *runtime = worker->call->runtime;
    /* A process that is about to exit leaves this to its teardown. */
    if (worker->call->abandons_memory) {
        (void)open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        return;
    }
    struct stat status;
    if (runtime->link_count < 2 || runtime->old_output || !has_threads(worker) || lstat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size < LEAST_HELD ||
        (uint64_t)status.st_size > runtime->cache_limit)
        return;
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    void *mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    runtime->old_output = mapping == MAP_FAILED ? NULL : mapping;
    close(descriptor);
}
