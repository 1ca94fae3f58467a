/* An outbox collects one worker's successive batches, and writes them to the file in aligned blocks. The
 * kernel then caches each block in one piece, which makes writing, and later deleting, a quarter cheaper. */
#pragma once

#include "base/output_file.h"

/* What the outboxes of one file share. */
struct post {
    struct output_file *file;
    uint64_t block_size; /* A power of two. */
    uint64_t file_size;
    struct page_gauge gauge;
    pthread_mutex_t turn;
    atomic_uint busy_count; /* Of the workers that write, or wait for their turn. */
};

/* All zeros is an empty one. */
struct outbox {
    uint8_t *buffer;
    uint64_t capacity;
    uint64_t start, end; /* The range of the file that it holds. */
    char padding[96];
};

/* Returns room for a range of the file, to be filled before the next call. */
uint8_t *extend_outbox(struct worker *worker, struct post *post, struct outbox *outbox, uint64_t start,
                       uint64_t end);

/* Writes the complete blocks, unless that would mean waiting for another worker. */
void offer_outbox(struct worker *worker, struct post *post, struct outbox *outbox);

void empty_outbox(struct worker *worker, struct post *post, struct outbox *outbox);

/* Writes bytes that lie elsewhere. */
void send_directly(struct worker *worker, struct post *post, uint64_t offset, const uint8_t *bytes,
                   uint64_t size);
