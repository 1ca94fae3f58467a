/* xxHash again, compiled for processors with AVX2. It gives the same values. */
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define XXH_VECTOR XXH_AVX2
#include "base/hash.h"

XXH128_hash_t hash_block_with_avx2(const void *data, size_t size)
{
    return XXH3_128bits(data, size);
}

#if defined(__clang__)
#pragma clang attribute pop
#endif
