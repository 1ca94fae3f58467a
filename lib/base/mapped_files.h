/* A session's mapped files. A mapping outlives the link that made it, so that the next link finds its pages
 * in place. A mapping shows the file's present bytes, so one with the right inode and size is never stale.
 * Its notebook is kept only while the file's times show that it has not changed, and so is the copy of a
 * file that is too small to map. */
#pragma once

#include "base/notebook.h"

#include <sys/stat.h>

/* Maps an open regular file for as long as the worker's region lasts. Returns false, with errno set, if the
 * system refuses. */
bool map_file(struct worker *worker, const char *path, int descriptor, const struct stat *status,
              struct bytes *contents);

/* Sets `contents` if the session has a copy of a small regular file. Otherwise the caller reads the file, and
 * hands it to keep_copy unless the result is NULL. Either copy lasts as long as the worker's region. */
struct use *find_copy(struct worker *worker, const char *path, const struct stat *status,
                      struct bytes *contents);
struct bytes keep_copy(struct worker *worker, struct use *use, const struct stat *status,
                       struct bytes contents);

/* The notebook of a file that these gave. NULL for any other bytes, for a file that no earlier link saw as it
 * is, and for one so new that it could change again unnoticed. Not while files are being mapped. */
struct notebook *notebook_of_file(struct worker *worker, struct bytes contents);

/* Unmaps the files that no link uses, oldest first, until they take no more than `limit` bytes. */
void trim_mapped_files(struct runtime *runtime, size_t limit);

/* Says that a range of a file's contents will not be read again soon. In a process that links only once, and
 * if the range is large and mapped, it then stops counting as resident. Not while files are being mapped. */
void forget_pages(struct worker *worker, struct bytes contents, const void *start, size_t size);
