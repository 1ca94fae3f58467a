/* Notes are chained by a hash of their subject's place in the file. They are only ever added, so readers take
 * no lock. */
#include "base/notebook.h"

enum {
    BYTES_PER_BUCKET = 2048
};

struct note {
    struct note *next;
    const void *subject;
    enum topic topic;
    size_t size;
    uint64_t data[];
};

static void *take_memory(struct worker *worker, struct notebook *notebook, size_t size)
{
    void *memory = allocate_for_session(worker, size);
    atomic_fetch_add(&notebook->size, size);
    return memory;
}

struct notebook *open_notebook(struct worker *worker, struct notebook *notebook)
{
    const struct runtime *runtime = worker->call->runtime;
    if (!notebook || runtime->link_count == 0 || runtime->cache_limit == 0)
        return NULL;
    if (!notebook->buckets) {
        size_t count = notebook->file.size / BYTES_PER_BUCKET + 1;
        notebook->buckets = take_memory(worker, notebook, count * sizeof *notebook->buckets);
        notebook->bucket_count = count;
    }
    return notebook;
}

void clear_notebook(struct runtime *runtime, struct notebook *notebook)
{
    for (size_t index = 0; index < notebook->bucket_count; index++) {
        for (struct note *note = atomic_load(&notebook->buckets[index]), *next; note; note = next) {
            next = note->next;
            runtime_free(runtime, note, sizeof *note + note->size);
        }
    }
    if (notebook->buckets)
        runtime_free(runtime, (void *)notebook->buckets, notebook->bucket_count * sizeof *notebook->buckets);
    *notebook = (struct notebook){notebook->file};
}

static _Atomic(struct note *) *bucket_of(const struct notebook *notebook, const void *subject)
{
    uint64_t hash = (uint64_t)((const uint8_t *)subject - notebook->file.data) * 0x9e3779b97f4a7c15 >> 32;
    return &notebook->buckets[hash * notebook->bucket_count >> 32];
}

struct bytes find_note(const struct notebook *notebook, enum topic topic, const void *subject)
{
    if (notebook_covers(notebook, subject))
        for (const struct note *note = atomic_load(bucket_of(notebook, subject)); note; note = note->next)
            if (note->subject == subject && note->topic == topic)
                return (struct bytes){(const uint8_t *)note->data, note->size};
    return (struct bytes){0};
}

void keep_note(struct worker *worker, struct notebook *notebook, enum topic topic, const void *subject,
               const void *data, size_t size)
{
    if (!notebook_covers(notebook, subject) || size == 0)
        return;
    struct note *note = take_memory(worker, notebook, sizeof *note + size);
    *note = (struct note){NULL, subject, topic, size};
    memcpy(note->data, data, size);
    while (!atomic_compare_exchange_weak(bucket_of(notebook, subject), &note->next, note))
        ;
}
