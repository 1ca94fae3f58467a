/* Writing files. The path holds the old file until the new one is whole, and then the new one, on a new
 * inode: a running program and other hard links keep the old bytes. If the call ends before the commit,
 * nothing is left behind. A device or a pipe is written to instead. */
#pragma once

#include "base/text.h"

enum file_mode {
    MODE_DATA = 0666,
    MODE_PROGRAM = 0777
};

struct output_file;

/* Starts a file of exactly `size` bytes; those never written are zero. */
struct output_file *create_output_file(struct worker *worker, const char *path, uint64_t size,
                                       enum file_mode mode);

/* Any worker may write any range. */
void write_output_range(struct worker *worker, struct output_file *file, uint64_t offset, const void *data,
                        size_t size);

/* Has the kernel find pages for a range that is about to be written. Unlike writing, several workers can do
 * this at once. */
void cache_output_range(const struct output_file *file, uint64_t offset, size_t size);

/* Puts the file in place, unless the call has had an error. */
void commit_output_file(struct worker *worker, struct output_file *file);

/* All three steps. */
void write_whole_file(struct worker *worker, const char *path, const void *data, size_t size,
                      enum file_mode mode);
