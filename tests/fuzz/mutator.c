/* Most of libFuzzer's own mutations move bytes, which suits text but spoils a binary file at once. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* Changes a few bytes, as lrand48 chooses. Unlike an insertion, that leaves the offsets in a file right. */
static void change_bytes(uint8_t *bytes, size_t size)
{
    static const uint8_t edges[] = {0, 1, 2, 4, 8, 0x7f, 0x80, 0xff};
    for (long left = 1 + lrand48() % 8; left > 0; left--) {
        size_t at = (size_t)lrand48() % size;
        long kind = lrand48() % 5;
        if (kind == 0)
            memset(bytes + at, 0xff, at + 8 <= size ? (size_t)1 << lrand48() % 4 : 1);
        else
            bytes[at] = kind == 1   ? edges[(size_t)lrand48() % sizeof edges]
                        : kind == 2 ? (uint8_t)(bytes[at] ^ 1 << lrand48() % 8)
                        : kind == 3 ? (uint8_t)(lrand48() % 24)
                                    : bytes[(size_t)lrand48() % size];
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    srand48(seed);
    if (size == 0 || lrand48() % 4 == 0)
        return LLVMFuzzerMutate(data, size, room);
    change_bytes(data, size);
    return size;
}
