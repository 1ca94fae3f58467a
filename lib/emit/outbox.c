/* The kernel lets one thread at a time write to a file. Rather than wait for its turn, a worker goes on
 * building until its outbox is full. */
#include "emit/outbox.h"

#include "base/large_pages.h"
#include "base/parallel.h"

enum {
    QUEUED_BLOCKS = 4,
    FAIR_TIME_PER_KIB = 1100 /* In nanoseconds; the smallest pages take about 700. */
};

struct pace {
    uint64_t largest_write;
    bool caches_first;
};

/* The kernel caches a write in pages no larger than the write, and the smaller a page, the likelier that one
 * is at hand. Where the smallest are slow too, the workers can at least wait for them side by side. */
static struct pace pace_of(const struct post *post)
{
    static const struct pace PACES[] = {{1 << 30}, {32 << 10}, {8 << 10}, {1 << 30, true}};
    return PACES[min_u64(atomic_load(&post->gauge.steps_down), COUNT_OF(PACES) - 1)];
}

struct parcel {
    struct post *post;
    uint64_t offset;
    struct bytes bytes;
};

static void deliver(struct worker *worker, void *context)
{
    const struct parcel *parcel = context;
    struct post *post = parcel->post;
    uint64_t started = start_page_timer(), largest = pace_of(post).largest_write;
    for (uint64_t done = 0, step; done < parcel->bytes.size; done += step) {
        step = min_u64(largest - (parcel->offset + done) % largest, parcel->bytes.size - done);
        write_output_range(worker, post->file, parcel->offset + done, parcel->bytes.data + done, step);
    }
    stop_page_timer(&post->gauge, started,
                    max_u64(parcel->bytes.size, post->block_size) / 1024 * FAIR_TIME_PER_KIB);
}

/* Taking turns here rather than in the kernel keeps the wait out of the timing. */
void send_directly(struct worker *worker, struct post *post, uint64_t offset, const uint8_t *bytes,
                   uint64_t size)
{
    if (pace_of(post).caches_first && worker_count(worker) > 1)
        cache_output_range(post->file, offset, size);
    atomic_fetch_add(&post->busy_count, 1);
    lock_eagerly(&post->turn);
    bool went_well = run_guarded(worker, deliver, &(struct parcel){post, offset, {bytes, size}});
    pthread_mutex_unlock(&post->turn);
    atomic_fetch_sub(&post->busy_count, 1);
    if (!went_well)
        stop(worker, LNK_OK);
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
