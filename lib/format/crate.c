/* The start of a Rust crate's metadata: a magic number, the offset of the root and rustc's version. The root
 * starts with the target, a hash and the crate's name. From format 11 on, the hash and one more offset come
 * before the version instead. */
#include "format/crate.h"

#include "base/endian.h"

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 16,
    OFFSET_SIZE = 8,
    HASH_SIZE = 16,
    FIRST_FORMAT_WITH_EARLY_HASH = 11,
    STRING_END = 0xc1,
    TARGET_BY_NAME = 0,
    NAME_IN_PLACE = 0,
    NAME_AT_OFFSET = 1,
};

/* Reads a counted string, and moves past it. Returns NULL if there is none. */
static const char *read_string(struct worker *worker, struct bytes metadata, uint64_t *at)
{
    if (*at >= metadata.size)
        return NULL;
    const uint8_t *text = metadata.data + *at, *end = metadata.data + metadata.size;
    uint64_t length = read_uleb128(&text, end);
    if (length >= (size_t)(end - text) || text[length] != STRING_END)
        return NULL;
    *at = (size_t)(text - metadata.data) + length + 1;
    return copy_bytes(worker, text, length);
}

static bool has_magic(struct bytes metadata)
{
    return metadata.size > HEADER_SIZE && memcmp(metadata.data, "rust\0\0\0", MAGIC_SIZE - 1) == 0;
}

void read_crate_metadata(struct worker *worker, struct listing *listing, struct bytes metadata)
{
    if (!has_magic(metadata))
        return;
    /* A shared library puts another magic number and a length first. */
    struct bytes inner = {metadata.data + HEADER_SIZE, metadata.size - HEADER_SIZE};
    metadata = has_magic(inner) ? inner : metadata;
    bool has_early_hash = metadata.data[MAGIC_SIZE - 1] >= FIRST_FORMAT_WITH_EARLY_HASH;
    uint64_t at = HEADER_SIZE + (has_early_hash ? OFFSET_SIZE + HASH_SIZE : 0);
    const char *version = read_string(worker, metadata, &at);
    if (version && starts_with(version, "rustc "))
        listing->rustc_version = version + strlen("rustc ");

    at = read64(metadata.data + MAGIC_SIZE);
    if (at >= metadata.size || metadata.data[at] != TARGET_BY_NAME)
        return;
    at++;
    if (!read_string(worker, metadata, &at))
        return;
    at += has_early_hash ? 0 : HASH_SIZE;
    if (at >= metadata.size)
        return;
    uint8_t form = metadata.data[at++];
    if (form == NAME_AT_OFFSET) {
        const uint8_t *offset = metadata.data + at;
        at = read_uleb128(&offset, metadata.data + metadata.size);
    }
    if (form == NAME_AT_OFFSET || form == NAME_IN_PLACE)
        listing->crate_name = read_string(worker, metadata, &at);
}
