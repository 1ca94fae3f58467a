/* Mapped and copied files, found by path. Those that no link uses wait in a queue to be used again or
 * dropped. */
#include "base/mapped_files.h"

#include "base/hash.h"

#include <sys/mman.h>
#include <unistd.h>

/* Counting each as at least this large bounds the number of mappings too. */
enum {
    LEAST_WEIGHT = 256 << 10
};

enum {
    MOST_COPIES_PER_CALL = 1024,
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
    bool is_settled; /* Any later change will give it another time. */
    bool is_lasting; /* A later link has found it unchanged, so notes are likely to pay. */
    bool is_copy;
    struct notebook notebook; /* Its `file` is the mapping or the copy. */
    size_t user_count;
};

struct use {
    struct runtime *runtime;
    struct mapped_file *file;
    uint64_t path_hash;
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

static void free_contents(struct runtime *runtime, const struct mapped_file *file)
{
    if (file->is_copy)
        runtime_free(runtime, (void *)file->notebook.file.data, file->notebook.file.size);
    else
        munmap((void *)file->notebook.file.data, file->notebook.file.size);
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
    free_contents(runtime, file);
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
static bool is_settled(const struct stat *status)
{
    return nanoseconds_of(status->st_ctim) + (status->st_ctim.tv_nsec ? FINE_TICK : COARSE_TICK) <
           read_clock(CLOCK_REALTIME);
}

static void take_times(struct mapped_file *file, const struct stat *status)
{
    file->modified = status->st_mtim;
    file->changed = status->st_ctim;
    file->is_settled = is_settled(status);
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
            ((file->user_count == 0 && !file->is_copy) || is_unchanged(file, status))) {
            if (file->user_count++ == 0)
                leave_queue(&runtime->mapped_files, file);
            file->is_lasting = is_unchanged(file, status);
            if (!file->is_lasting)
                clear_notebook(runtime, &file->notebook);
            take_times(file, status);
            return file;
        }
        if (file->user_count == 0)
            drop(runtime, file);
    }
    return NULL;
}

/* Its file is NULL if the session has none that is right. */
static struct use *start_use(struct worker *worker, const char *path, const struct stat *status)
{
    struct runtime *runtime = worker->call->runtime;
    struct use *use = add_cleanup(worker, worker->region, end_use, sizeof *use);
    uint64_t path_hash = hash_bytes(path, strlen(path));
    pthread_mutex_lock(&runtime->memory_lock);
    *use = (struct use){runtime, reuse(runtime, path_hash, status), path_hash};
    pthread_mutex_unlock(&runtime->memory_lock);
    return use;
}

/* Takes over the contents, even if it fails. */
static void enter(struct worker *worker, struct use *use, const struct stat *status, struct bytes contents,
                  bool is_copy)
{
    struct mapped_files *files = &use->runtime->mapped_files;
    struct mapped_file entry = {.path_hash = use->path_hash,
                                .device = status->st_dev,
                                .inode = status->st_ino,
                                .is_copy = is_copy,
                                .notebook.file = contents,
                                .user_count = 1};
    take_times(&entry, status);
    pthread_mutex_lock(&use->runtime->memory_lock);
    struct mapped_file *file = use->file = runtime_allocate(use->runtime, sizeof *file);
    if (file) {
        *file = entry;
        file->next_in_bucket = *bucket_of(files, entry.path_hash);
        *bucket_of(files, entry.path_hash) = file;
        file->next_by_address = *address_bucket_of(files, contents.data);
        *address_bucket_of(files, contents.data) = file;
    } else {
        free_contents(use->runtime, &entry);
    }
    pthread_mutex_unlock(&use->runtime->memory_lock);
    if (!file)
        stop(worker, LNK_ERROR_MEMORY);
}

bool map_file(struct worker *worker, const char *path, int descriptor, const struct stat *status,
              struct bytes *contents)
{
    struct use *use = start_use(worker, path, status);
    if (!use->file) {
        size_t size = (size_t)status->st_size;
        const uint8_t *address = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (address == MAP_FAILED)
            return false;
        enter(worker, use, status, (struct bytes){address, size}, false);
    }
    *contents = use->file->notebook.file;
    return true;
}

struct use *find_copy(struct worker *worker, const char *path, const struct stat *status,
                      struct bytes *contents)
{
    const struct runtime *runtime = worker->call->runtime;
    if (runtime->link_count == 0 || status->st_size == 0 || !is_settled(status) ||
        atomic_fetch_add(&worker->call->small_file_count, 1) >=
            min_u64(MOST_COPIES_PER_CALL, runtime->cache_limit / LEAST_WEIGHT / 2))
        return NULL;
    struct use *use = start_use(worker, path, status);
    if (use->file)
        *contents = use->file->notebook.file;
    return use;
}

struct bytes keep_copy(struct worker *worker, struct use *use, const struct stat *status,
                       struct bytes contents)
{
    uint8_t *copy = allocate_for_session(worker, contents.size);
    enter(worker, use, status, (struct bytes){memcpy(copy, contents.data, contents.size), contents.size},
          true);
    return use->file->notebook.file;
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
    return file && file->notebook.file.size == contents.size && file->is_settled && file->is_lasting
               ? &file->notebook
               : NULL;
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
