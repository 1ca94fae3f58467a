/* Each thread has a table of its copies, which no other thread touches, so there are no locks. A copy holds a
 * reference to its storage, by which it learns that the module has gone. */
#include "load/thread_locals.h"

#include "load/host.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OWN_STORAGE ((uint64_t)1 << 63)

enum {
    FIRST_BUCKET_COUNT = 8
};

struct thread_storage {
    struct thread_image image;
    atomic_size_t reference_count;
    atomic_bool is_released;
};

struct copy {
    struct copy *next;
    struct thread_storage *storage;
    char *bytes;
    struct destructor *destructors; /* Latest first. */
};

struct destructor {
    struct destructor *next;          /* Of the same copy. */
    struct destructor *older, *newer; /* Of the same thread. */
    struct copy *copy;
    void (*run)(void *object);
    void *object;
};

struct thread {
    struct copy **buckets;
    size_t bucket_count, copy_count;
    struct destructor *latest_destructor;
    bool awaits_exit;
    unsigned exit_round;
};

static _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));

/* A key is the only way to hear last of all that a thread ends. It is made once, and never changes. */
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

extern void *__tls_get_addr(const struct thread_index *index) __attribute__((weak));
extern int __cxa_thread_atexit_impl(void (*run)(void *object), void *object, void *module);
extern void *__dso_handle;

#define BUCKET_OF(storage, count) (((uintptr_t)(storage) * 0x9e3779b97f4a7c15 >> 32) & ((count) - 1))

static void drop_reference(struct thread_storage *storage)
{
    if (atomic_fetch_sub(&storage->reference_count, 1) == 1)
        free(storage);
}

/* What points to the thread's copy of a storage, or NULL if it has none. */
static struct copy **find_copy(const struct thread_storage *storage)
{
    if (!this_thread.buckets)
        return NULL;
    struct copy **link = &this_thread.buckets[BUCKET_OF(storage, this_thread.bucket_count)];
    while (*link && (*link)->storage != storage)
        link = &(*link)->next;
    return *link ? link : NULL;
}

/* Removes a copy's latest destructor, and returns what it was. */
static struct destructor take_destructor(struct copy *copy)
{
    struct destructor taken = *copy->destructors;
    free(copy->destructors);
    copy->destructors = taken.next;
    if (taken.older)
        taken.older->newer = taken.newer;
    *(taken.newer ? &taken.newer->older : &this_thread.latest_destructor) = taken.older;
    return taken;
}

/* A destructor may add others, or unload a module, so callers look afresh for each. */
static void run_destructor(struct copy *copy)
{
    struct destructor destructor = take_destructor(copy);
    if (!atomic_load(&copy->storage->is_released))
        destructor.run(destructor.object);
}

static void run_all_destructors(void *unused)
{
    (void)unused;
    while (this_thread.latest_destructor)
        run_destructor(this_thread.latest_destructor->copy);
    this_thread.awaits_exit = false;
}

static void drop_copy(struct copy **link)
{
    struct copy *copy = *link;
    while (copy->destructors)
        take_destructor(copy);
    *link = copy->next;
    this_thread.copy_count--;
    drop_reference(copy->storage);
    free(copy->bytes);
    free(copy);
}

/* The destructors of other keys may still use the copies, so they stay until the last round of those. */
static void end_thread(void *thread)
{
    if (++this_thread.exit_round < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
        pthread_setspecific(exit_key, thread) == 0)
        return;
    run_all_destructors(NULL);
    for (size_t bucket = 0; bucket < this_thread.bucket_count; bucket++)
        while (this_thread.buckets[bucket])
            drop_copy(&this_thread.buckets[bucket]);
    free((void *)this_thread.buckets);
    this_thread.buckets = NULL;
    this_thread.bucket_count = 0;
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static void insert_copy(struct copy **buckets, size_t count, struct copy *copy)
{
    copy->next = buckets[BUCKET_OF(copy->storage, count)];
    buckets[BUCKET_OF(copy->storage, count)] = copy;
}

/* Drops the copies of modules that have gone, and doubles the table if it is still half full. */
static bool make_room(struct thread *thread)
{
    for (size_t bucket = 0; bucket < thread->bucket_count; bucket++)
        for (struct copy **link = &thread->buckets[bucket]; *link;)
            if (atomic_load(&(*link)->storage->is_released))
                drop_copy(link);
            else
                link = &(*link)->next;
    if (thread->copy_count < thread->bucket_count / 2)
        return true;
    size_t count = thread->bucket_count ? thread->bucket_count * 2 : FIRST_BUCKET_COUNT;
    struct copy **buckets = (struct copy **)calloc(count, sizeof *buckets);
    if (!buckets || pthread_setspecific(exit_key, thread) != 0) {
        free((void *)buckets);
        return false;
    }
    for (size_t bucket = 0; bucket < thread->bucket_count; bucket++) {
        for (struct copy *copy = thread->buckets[bucket], *next; copy; copy = next) {
            next = copy->next;
            insert_copy(buckets, count, copy);
        }
    }
    free((void *)thread->buckets);
    thread->buckets = buckets;
    thread->bucket_count = count;
    return true;
}

static bool add_copy(struct thread_storage *storage)
{
    const struct thread_image *image = &storage->image;
    if (this_thread.copy_count == this_thread.bucket_count && !make_room(&this_thread))
        return false;
    struct copy *copy = malloc(sizeof *copy);
    void *bytes;
    if (!copy ||
        posix_memalign(&bytes, image->alignment > 16 ? image->alignment : 16, image->size + 1) != 0) {
        free(copy);
        return false;
    }
    *copy = (struct copy){NULL, storage, bytes};
    memset(copy->bytes + image->byte_count, 0, image->size - image->byte_count);
    if (image->byte_count > 0)
        memcpy(bytes, image->bytes, image->byte_count);
    atomic_fetch_add(&storage->reference_count, 1);
    insert_copy(this_thread.buckets, this_thread.bucket_count, copy);
    this_thread.copy_count++;
    return true;
}

struct thread_storage *new_thread_storage(struct thread_image image)
{
    pthread_once(&key_once, make_exit_key);
    struct thread_storage *storage = has_exit_key ? malloc(sizeof *storage) : NULL;
    if (storage)
        *storage = (struct thread_storage){image, 1, false};
    return storage;
}

uint64_t storage_owner(const struct thread_storage *storage)
{
    return (uintptr_t)storage >> 1 | OWN_STORAGE;
}

void destroy_thread_objects(struct thread_storage *storage)
{
    for (struct copy **link; (link = find_copy(storage)) && (*link)->destructors;)
        run_destructor(*link);
}

void release_thread_storage(struct thread_storage *storage)
{
    atomic_store(&storage->is_released, true);
    struct copy **link = find_copy(storage);
    if (link)
        drop_copy(link);
    drop_reference(storage);
}

GENERAL_REGISTERS_ONLY void *known_thread_address(const struct thread_index *index)
{
    if (!(index->owner & OWN_STORAGE) || !this_thread.buckets)
        return NULL;
    uintptr_t storage = index->owner << 1;
    struct copy *copy = this_thread.buckets[BUCKET_OF(storage, this_thread.bucket_count)];
    while (copy && (uintptr_t)copy->storage != storage)
        copy = copy->next;
    return copy ? copy->bytes + (index->offset + HOST_TLS_BIAS) : NULL;
}

void *thread_address(const struct thread_index *index)
{
    if (!(index->owner & OWN_STORAGE))
        return index->owner ? __tls_get_addr(index) : NULL;
    void *address = known_thread_address(index);
    if (!address && add_copy((struct thread_storage *)(index->owner << 1)))
        address = known_thread_address(index);
    return address;
}

int add_thread_destructor(struct thread_storage *storage, void (*run)(void *object), void *object)
{
    /* The thread's copy keeps the storage alive for the destructor. */
    if (!thread_address(&(struct thread_index){storage_owner(storage)}))
        return -1;
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return -1;
    struct copy *copy = *find_copy(storage);
    *destructor =
        (struct destructor){copy->destructors, this_thread.latest_destructor, NULL, copy, run, object};
    if (destructor->older)
        destructor->older->newer = destructor;
    this_thread.latest_destructor = copy->destructors = destructor;
    if (!this_thread.awaits_exit)
        this_thread.awaits_exit =
            __cxa_thread_atexit_impl(run_all_destructors, NULL, (void *)&__dso_handle) == 0;
    return 0;
}
