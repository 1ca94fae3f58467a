/* Mapped files, found by path. Those that no link uses wait in a queue to be used again or dropped. */
#include "base/mapped_files.h"

#include "base/hash.h"

#include <sys/mman.h>
#include <unistd.h>

/* Counting each as at least this large bounds the number of mappings too. */
enum {
    LEAST_WEIGHT = 256 << 10
};

enum {
    LEAST_FORGOTTEN = 128 << 10
};

#define FINE_TICK 25000000
#define COARSE_TICK 2025000000

struct mapped_file {
    struct mapped_file *next_in_bucket, *next_by_address;
    struct mapped_file *older, *newer; /* In the queue. */
    uint64_t path_hash;
    dev_t device;
    ino_t inode;
    struct timespec modified, changed;
    bool is_settled;          /* Any later change will give it another time. */
    struct notebook notebook; /* Its `file` is the mapping. */
    size_t user_count;
};

struct use {
    struct runtime *runtime;
    struct mapped_file *file;
};

static struct mapped_file **bucket_of(struct mapped_files *files, uint64_t path_hash)
{
    return &files->buckets[path_hash % COUNT_OF(files->buckets)];
}

static struct mapped_file **address_bucket_of(struct mapped_files *files, const void *address)
{
    return &files->address_buckets[hash_bytes((const void *)&address, sizeof address) %
                                   COUNT_OF(files->address_buckets)];
}

static size_t weight_of(const struct mapped_file *file)
{
    return max_u64(file->notebook.file.size + atomic_load(&file->notebook.size), LEAST_WEIGHT);
}

static void leave_queue(struct mapped_files *files, struct mapped_file *file)
{
    *(file->older ? &file->older->newer : &files->oldest) = file->newer;
    *(file->newer ? &file->newer->older : &files->newest) = file->older;
    files->idle_size -= weight_of(file);
}

static void join_queue(struct mapped_files *files, struct mapped_file *file)
{
    file->older = files->newest;
    file->newer = NULL;
    *(files->newest ? &files->newest->newer : &files->oldest) = file;
    files->newest = file;
    files->idle_size += weight_of(file);
}

static void drop(struct runtime *runtime, struct mapped_file *file)
{
    leave_queue(&runtime->mapped_files, file);
    struct mapped_file **link = bucket_of(&runtime->mapped_files, file->path_hash);
    while (*link != file)
        link = &(*link)->next_in_bucket;
    *link = file->next_in_bucket;
    link = address_bucket_of(&runtime->mapped_files, file->notebook.file.data);
    while (*link != file)
        link = &(*link)->next_by_address;
    *link = file->next_by_address;
    clear_notebook(runtime, &file->notebook);
    munmap((void *)file->notebook.file.data, file->notebook.file.size);
    runtime_free(runtime, file, sizeof *file);
}

void trim_mapped_files(struct runtime *runtime, size_t limit)
{
    while (runtime->mapped_files.oldest && runtime->mapped_files.idle_size > limit)
        drop(runtime, runtime->mapped_files.oldest);
}

static void end_use(void *state)
{
    struct use *use = state;
    if (!use->file)
        return;
    pthread_mutex_lock(&use->runtime->memory_lock);
    if (--use->file->user_count == 0)
        join_queue(&use->runtime->mapped_files, use->file);
    trim_mapped_files(use->runtime, use->runtime->cache_limit);
    pthread_mutex_unlock(&use->runtime->memory_lock);
}

/* A file's times come from a clock that ticks every few milliseconds; where they have no fraction, every
 * second or two. No program can set the time of the last change. */
static void take_times(struct mapped_file *file, const struct stat *status, uint64_t now)
{
    file->modified = status->st_mtim;
    file->changed = status->st_ctim;
    file->is_settled =
        nanoseconds_of(file->changed) + (file->changed.tv_nsec ? FINE_TICK : COARSE_TICK) < now;
}

static bool is_unchanged(const struct mapped_file *file, const struct stat *status)
{
    return nanoseconds_of(file->modified) == nanoseconds_of(status->st_mtim) &&
           nanoseconds_of(file->changed) == nanoseconds_of(status->st_ctim);
}

/* Also drops what the path used to name, which would otherwise keep a deleted file on the disk. */
static struct mapped_file *reuse(struct runtime *runtime, uint64_t path_hash, const struct stat *status)
{
    for (struct mapped_file *file = *bucket_of(&runtime->mapped_files, path_hash), *next; file; file = next) {
        next = file->next_in_bucket;
        if (file->path_hash != path_hash)
            continue;
        if (file->device == status->st_dev && file->inode == status->st_ino &&
            file->notebook.file.size == (size_t)status->st_size &&
            (file->user_count == 0 || is_unchanged(file, status))) {
            if (file->user_count++ == 0)
                leave_queue(&runtime->mapped_files, file);
            if (!is_unchanged(file, status))
                clear_notebook(runtime, &file->notebook);
            return file;
        }
        if (file->user_count == 0)
            drop(runtime, file);
    }
    return NULL;
}

static struct mapped_file *enter(struct runtime *runtime, struct mapped_file entry)
{
    struct mapped_file *file = runtime_allocate(runtime, sizeof *file);
    if (file) {
        *file = entry;
        file->next_in_bucket = *bucket_of(&runtime->mapped_files, entry.path_hash);
        *bucket_of(&runtime->mapped_files, entry.path_hash) = file;
        file->next_by_address = *address_bucket_of(&runtime->mapped_files, entry.notebook.file.data);
        *address_bucket_of(&runtime->mapped_files, entry.notebook.file.data) = file;
    }
    return file;
}

bool map_file(struct worker *worker, const char *path, int descriptor, const struct stat *status,
              struct bytes *contents)
{
    struct runtime *runtime = worker->call->runtime;
    struct use *use = add_cleanup(worker, worker->region, end_use, sizeof *use);
    uint64_t path_hash = hash_bytes(path, strlen(path));
    pthread_mutex_lock(&runtime->memory_lock);
    *use = (struct use){runtime, reuse(runtime, path_hash, status)};
    pthread_mutex_unlock(&runtime->memory_lock);
    if (!use->file) {
        size_t size = (size_t)status->st_size;
        void *address = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (address == MAP_FAILED)
            return false;
        pthread_mutex_lock(&runtime->memory_lock);
        use->file = enter(runtime, (struct mapped_file){.path_hash = path_hash,
                                                        .device = status->st_dev,
                                                        .inode = status->st_ino,
                                                        .notebook.file = {address, size},
                                                        .user_count = 1});
        pthread_mutex_unlock(&runtime->memory_lock);
        if (!use->file) {
            munmap(address, size);
            stop(worker, LNK_ERROR_MEMORY);
        }
    }
    pthread_mutex_lock(&runtime->memory_lock);
    take_times(use->file, status, read_clock(CLOCK_REALTIME));
    pthread_mutex_unlock(&runtime->memory_lock);
    *contents = use->file->notebook.file;
    return true;
}

static struct mapped_file *find_by_address(struct worker *worker, const void *address)
{
    struct mapped_file *file = *address_bucket_of(&worker->call->runtime->mapped_files, address);
    while (file && file->notebook.file.data != address)
        file = file->next_by_address;
    return file;
}

struct notebook *notebook_of_file(struct worker *worker, struct bytes contents)
{
    struct mapped_file *file = find_by_address(worker, contents.data);
    return file && file->notebook.file.size == contents.size && file->is_settled ? &file->notebook : NULL;
}

void forget_pages(struct worker *worker, struct bytes contents, const void *start, size_t size)
{
    if (size < LEAST_FORGOTTEN || !worker->call->abandons_memory)
        return;
    const struct mapped_file *file = find_by_address(worker, contents.data);
    size_t offset = (uintptr_t)start - (uintptr_t)contents.data, page = (size_t)getpagesize();
    if (file && offset < contents.size && size <= contents.size - offset)
        madvise((void *)(contents.data + offset / page * page), (offset % page + size) / page * page,
                MADV_DONTNEED);
}
