/* The one hash function for names and contents, inlined because most names are short. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

XXH128_hash_t hash_block_with_avx2(const void *data, size_t size);

/* For large blocks, which wider vectors hash twice as fast. */
static inline XXH128_hash_t hash_block(const void *data, size_t size)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return hash_block_with_avx2(data, size);
#endif
    return XXH3_128bits(data, size);
}
