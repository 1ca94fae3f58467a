/* The symbol tables of LLVM's and GCC's IR. */
#include "format/compiler_ir.h"

#include "base/endian.h"

#include <elf.h>

/* LLVM's bitstream. */
enum {
    WRAPPER_SIZE = 20,
    ENTER_BLOCK = 1,
    DEFINE_ABBREVIATION = 2,
    BLOCK_OF_STRINGS = 23,
    BLOCK_OF_SYMBOLS = 25,
};

/* Its table of symbols: offsets in the header, and an entry's size and flags. */
enum {
    SYMBOLS_AT = 28,
    TRIPLE_AT = 44,
    HEADER_SIZE = 52,
    ENTRY_SIZE = 24,
    FLAGS_AT = 20,
    IS_UNDEFINED = 1 << 3,
    IS_WEAK = 1 << 4,
    IS_COMMON = 1 << 5,
    IS_THREAD_LOCAL = 1 << 8,
    IS_GLOBAL = 1 << 10,
    IS_INTERNAL = 1 << 11,
    IS_CODE = 1 << 13,
};

/* What follows the two names of an entry in GCC's table, which starts with one of these kinds. */
enum {
    GCC_WEAK_DEFINITION = 1,
    GCC_UNDEFINED,
    GCC_WEAK_UNDEFINED,
    GCC_COMMON,
    GCC_SIZE_AT = 2,
    GCC_TAIL_SIZE = 14
};

/* Reading past the end gives zeros. */
struct bits {
    struct bytes bytes;
    uint64_t at;
};

static uint64_t read_bits(struct bits *bits, unsigned count)
{
    uint64_t value = 0;
    for (unsigned bit = 0; bit < count && bits->at / 8 < bits->bytes.size; bit++, bits->at++)
        value |= (uint64_t)(bits->bytes.data[bits->at / 8] >> bits->at % 8 & 1) << bit;
    return value;
}

/* A number in chunks whose top bit says that more follow. */
static uint64_t read_chunks(struct bits *bits, unsigned width)
{
    uint64_t value = 0, more = 1U << (width - 1), chunk = more;
    for (unsigned shift = 0; chunk & more && shift < 64; shift += width - 1) {
        chunk = read_bits(bits, width);
        value |= (chunk & ~more) << shift;
    }
    return value;
}

/* No data if the range is not within the bytes. */
/* Both blocks define one abbreviation, a code and a blob, and use it once. */
static struct bytes read_blob(struct bytes block, unsigned width)
{
    struct bits bits = {block};
    if (width > 32 || read_bits(&bits, width) != DEFINE_ABBREVIATION || read_chunks(&bits, 5) != 2)
        return (struct bytes){0};
    read_bits(&bits, 1);
    read_chunks(&bits, 8);
    read_bits(&bits, 4);
    read_bits(&bits, width);
    uint64_t size = read_chunks(&bits, 6);
    return slice_bytes(block, align_up(bits.at, 32) / 8, size);
}

static struct bytes find_blob(struct bytes bitcode, uint64_t wanted)
{
    struct bits bits = {bitcode, 32};
    while (read_bits(&bits, 2) == ENTER_BLOCK) {
        uint64_t id = read_chunks(&bits, 8), width = read_chunks(&bits, 4);
        bits.at = align_up(bits.at, 32);
        uint64_t size = read_bits(&bits, 32) * 4;
        if (id == wanted)
            return read_blob(slice_bytes(bitcode, bits.at / 8, size), (unsigned)width);
        bits.at += size * 8;
    }
    return (struct bytes){0};
}

/* `place` holds an offset and a size. */
static const char *read_string(struct worker *worker, struct bytes strings, const uint8_t *place)
{
    struct bytes text = slice_bytes(strings, read32(place), read32(place + 4));
    return text.data ? copy_bytes(worker, text.data, text.size) : NULL;
}

const char *list_llvm_symbols(struct worker *worker, struct listing *listing, struct bytes bitcode)
{
    if (!bytes_start_with(bitcode, "BC") && bitcode.size >= WRAPPER_SIZE)
        bitcode = slice_bytes(bitcode, read32(bitcode.data + 8), read32(bitcode.data + 12));
    struct bytes table = find_blob(bitcode, BLOCK_OF_SYMBOLS), strings = find_blob(bitcode, BLOCK_OF_STRINGS);
    if (table.size < HEADER_SIZE)
        return "the bitcode has no symbol table";
    struct bytes entries = slice_bytes(table, read32(table.data + SYMBOLS_AT),
                                       (uint64_t)read32(table.data + SYMBOLS_AT + 4) * ENTRY_SIZE);
    listing->target = read_string(worker, strings, table.data + TRIPLE_AT);
    for (size_t at = 0; entries.data && at < entries.size; at += ENTRY_SIZE) {
        uint32_t flags = read32(entries.data + at + FLAGS_AT);
        lnk_part_symbol_info symbol = {
            .name = read_string(worker, strings, entries.data + at),
            .state = flags & IS_UNDEFINED ? LNK_SYMBOL_UNDEFINED
                     : flags & IS_COMMON  ? LNK_SYMBOL_COMMON
                                          : LNK_SYMBOL_DEFINED,
            .type = flags & IS_CODE           ? STT_FUNC
                    : flags & IS_THREAD_LOCAL ? STT_TLS
                                              : STT_OBJECT,
            .is_local = !(flags & IS_GLOBAL),
            .is_weak = flags & IS_WEAK,
        };
        if (!symbol.name)
            entries.data = NULL;
        else if (!(flags & IS_INTERNAL))
            PUSH(worker, &listing->symbols, symbol);
    }
    return entries.data ? NULL : "the bitcode's symbol table is damaged";
}

const char *list_gcc_symbols(struct worker *worker, struct listing *listing, struct bytes table)
{
    const uint8_t *end = table.data + table.size;
    for (const uint8_t *entry = table.data; entry < end;) {
        const uint8_t *name_end = memchr(entry, 0, (size_t)(end - entry));
        const uint8_t *group_end = name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : NULL;
        if (!group_end || end - group_end <= GCC_TAIL_SIZE)
            return "the symbol table of GCC's IR is cut short";
        const uint8_t *tail = group_end + 1;
        bool is_undefined = tail[0] == GCC_UNDEFINED || tail[0] == GCC_WEAK_UNDEFINED;
        PUSH(worker, &listing->symbols,
             (lnk_part_symbol_info){
                 .name = (const char *)entry,
                 .byte_count = read64(tail + GCC_SIZE_AT),
                 .state = is_undefined            ? LNK_SYMBOL_UNDEFINED
                          : tail[0] == GCC_COMMON ? LNK_SYMBOL_COMMON
                                                  : LNK_SYMBOL_DEFINED,
                 .is_weak = tail[0] == GCC_WEAK_DEFINITION || tail[0] == GCC_WEAK_UNDEFINED,
             });
        entry = tail + GCC_TAIL_SIZE;
    }
    return NULL;
}
