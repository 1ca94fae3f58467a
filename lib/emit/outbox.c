/* The kernel lets one thread at a time write to a file. Rather than wait for its turn, a worker goes on
 * building until its outbox is full. */
#include "emit/outbox.h"

#include "base/large_pages.h"

enum {
    QUEUED_BLOCKS = 4,
    SMALL_WRITE = 32 << 10 /* The kernel caches a write in pages no larger than the write. */
};

void send_directly(struct worker *worker, struct post *post, uint64_t offset, const uint8_t *bytes,
                   uint64_t size)
{
    struct runtime *runtime = worker->call->runtime;
    bool must_wait = atomic_fetch_add(&post->busy_count, 1) > 0;
    uint64_t started = start_page_timer();
    for (uint64_t done = 0, step; done < size; done += step) {
        step = large_pages_are_slow(runtime) ? SMALL_WRITE - (offset + done) % SMALL_WRITE : size;
        write_output_range(worker, post->file, offset + done, bytes + done, min_u64(step, size - done));
    }
    if (!must_wait)
        stop_page_timer(runtime, started, max_u64(size, post->block_size));
    atomic_fetch_sub(&post->busy_count, 1);
}

static void send_until(struct worker *worker, struct post *post, struct outbox *outbox, uint64_t end)
{
    if (end <= outbox->start)
        return;
    send_directly(worker, post, outbox->start, outbox->buffer, end - outbox->start);
    memmove(outbox->buffer, outbox->buffer + (end - outbox->start), outbox->end - end);
    outbox->start = end;
}

static void send_blocks(struct worker *worker, struct post *post, struct outbox *outbox)
{
    send_until(worker, post, outbox, outbox->end & -post->block_size);
}

void offer_outbox(struct worker *worker, struct post *post, struct outbox *outbox)
{
    if (atomic_load(&post->busy_count) == 0)
        send_blocks(worker, post, outbox);
}

void empty_outbox(struct worker *worker, struct post *post, struct outbox *outbox)
{
    send_until(worker, post, outbox, outbox->end);
}

uint8_t *extend_outbox(struct worker *worker, struct post *post, struct outbox *outbox, uint64_t start,
                       uint64_t end)
{
    if (start != outbox->end) {
        empty_outbox(worker, post, outbox);
        outbox->start = outbox->end = start;
    }
    if (end - outbox->start > outbox->capacity)
        send_blocks(worker, post, outbox);
    if (end - outbox->start > outbox->capacity) {
        uint64_t capacity = max_u64(
            end - outbox->start, outbox->buffer ? outbox->capacity * 3 / 2
                                                : min_u64(post->block_size * QUEUED_BLOCKS, post->file_size));
        uint8_t *buffer = allocate_uncleared(worker, capacity, 1);
        if (outbox->buffer)
            memcpy(buffer, outbox->buffer, start - outbox->start);
        give_back(worker, outbox->buffer, outbox->capacity);
        outbox->buffer = buffer;
        outbox->capacity = capacity;
    }
    outbox->end = end;
    return outbox->buffer + (start - outbox->start);
}
