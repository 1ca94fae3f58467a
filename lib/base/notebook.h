/* A notebook keeps what links have worked out from one file's bytes, for the session's later links. A note
 * is true whatever else a link holds, and has no pointer to anything else. Any worker may read and add notes.
 */
#pragma once

#include "base/text.h"

enum topic {
    NOTE_ELF_VIEW,
    NOTE_GLOBAL_NAMES,
    NOTE_INDEXED_MEMBERS,
    NOTE_INDEX_ENTRIES,
    NOTE_PIECES,
    NOTE_DIGEST,
};

/* With only `file` set, it is empty. */
struct notebook {
    struct bytes file;
    _Atomic(struct note *) *buckets; /* NULL until it is opened. */
    size_t bucket_count;
    atomic_size_t size; /* Of all its memory. */
};

/* Readies a notebook for a link, and returns it. A session's first link gets NULL instead, since most
 * sessions have no second. Not during a parallel loop. */
struct notebook *open_notebook(struct worker *worker, struct notebook *notebook);

/* Frees the notes. */
void clear_notebook(struct runtime *runtime, struct notebook *notebook);

/* Whether a notebook, which may be NULL, takes notes about the bytes at `subject`. */
static inline bool notebook_covers(const struct notebook *notebook, const void *subject)
{
    return notebook && (uintptr_t)subject - (uintptr_t)notebook->file.data < notebook->file.size;
}

/* No data if there is no such note. */
struct bytes find_note(const struct notebook *notebook, enum topic topic, const void *subject);

/* Copies a note into the notebook, if that covers the subject. */
void keep_note(struct worker *worker, struct notebook *notebook, enum topic topic, const void *subject,
               const void *data, size_t size);
