/* The memory that modules run in.
 *
 * A slab is one mapping with a code part and a data part, so the two are always within reach of each other.
 * A module takes whole pages of the first, which are writable only until it is sealed, and granules of the
 * second. Free code pages keep the protection of used ones, so the kernel sees two mappings in a slab however
 * many modules come and go. All of it is private memory, which a fork copies. */
#pragma once

#include "base/memory.h"

enum {
    ROOM_NOTE_SIZE = 64
};

struct extent {
    uint64_t size, alignment;
};

struct room_request {
    struct extent code, data;
    uint64_t lowest, highest; /* The room is put between these addresses if that can be done. */
};

struct room {
    struct slab *slab;
    uint8_t *code, *data;
    void *note; /* ROOM_NOTE_SIZE writable bytes, not zeroed. The notes of one slab lie side by side. */
    struct run {
        size_t first, count;
    } pages, granules;
};

/* All zeros is empty. */
struct slabs {
    struct slab *first;
    /* The pages of a small module that has gone, left writable for the next of its size. */
    struct room spare;
};

/* Finds zeroed, writable room. If the call stops, `room` still has to be released. */
void take_room(struct worker *worker, struct slabs *slabs, struct room *room,
               const struct room_request *request);

/* Makes the code part read-only and executable. Only constants lie from the offset `constants` on. */
void seal_room(struct worker *worker, const struct room *room, uint64_t constants);

/* Accepts a room that is all zeros. */
void release_room(struct runtime *runtime, struct slabs *slabs, const struct room *room);

void release_slabs(struct runtime *runtime, struct slabs *slabs);
