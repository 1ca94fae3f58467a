/* Byte strings: views, copies, formatting and a growing buffer. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>

/* Bytes that someone else owns; not ended by a zero. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

/* Text being built; all zeros is empty. Once anything has been appended, `data` ends with a zero. */
struct buffer {
    char *data;
    size_t size, capacity;
};

char *copy_string(struct worker *worker, const char *string);

/* Copies `size` bytes and adds a zero. */
char *copy_bytes(struct worker *worker, const void *data, size_t size);

char *format_string(struct worker *worker, const char *format, ...) PRINTF_LIKE(2);
char *format_string_list(struct worker *worker, const char *format, va_list arguments);

/* "file", or "file(member)". */
const char *describe_member(struct worker *worker, const char *file, const char *member);

/* Lengthens the buffer by `size` zeroed bytes, and returns them. */
char *buffer_extend(struct worker *worker, struct buffer *buffer, size_t size);
void buffer_append(struct worker *worker, struct buffer *buffer, const void *data, size_t size);
void buffer_append_string(struct worker *worker, struct buffer *buffer, const char *string);
void buffer_format(struct worker *worker, struct buffer *buffer, const char *format, ...) PRINTF_LIKE(3);

/* The number of insertions, deletions, changes and swaps that turn one string into the other, or
 * `limit + 1` if it takes more than `limit`. For "did you mean"; keep the limit small. */
unsigned edit_distance(const char *left, const char *right, unsigned limit);

static inline bool strings_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strings_equal(string + length - suffix_length, suffix);
}

static inline bool bytes_start_with(struct bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

/* The part at `offset`; all zeros unless the whole of it is there. */
static inline struct bytes slice_bytes(struct bytes bytes, uint64_t offset, uint64_t size)
{
    bool fits = bytes.data && offset <= bytes.size && size <= bytes.size - offset;
    return fits ? (struct bytes){bytes.data + offset, size} : (struct bytes){0};
}

/* Unlike isspace, it does not depend on the host's locale. */
static inline bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Drops the byte order mark that some editors put before UTF-8. */
static inline struct bytes skip_byte_order_mark(struct bytes text)
{
    return bytes_start_with(text, "\xef\xbb\xbf") ? (struct bytes){text.data + 3, text.size - 3} : text;
}
