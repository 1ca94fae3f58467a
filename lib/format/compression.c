/* Expands sections that an object stores in a denser form. */
#include "format/compression.h"

#include <libdeflate.h>
#include <zstd.h>

/* No zlib stream expands more than 1032 times. zstd can, but only for long runs of one byte; all
 * sections together may go a little further for that. */
enum {
    EXPANSION_LIMIT = 1100,
    FREE_EXPANSION = 64 << 20
};

static bool inflate(struct worker *worker, struct bytes from, void *to, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        stop(worker, LNK_ERROR_MEMORY);
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, from.data, from.size, to, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}

static const char *check_expansion(struct worker *worker, size_t packed_size, uint64_t size)
{
    uint64_t excess = size - min_u64(size, packed_size * EXPANSION_LIMIT);
    bool is_past =
        excess > FREE_EXPANSION ||
        (excess > 0 && atomic_fetch_add(&worker->call->free_expansion, excess) + excess > FREE_EXPANSION);
    return is_past ? "it claims to expand past the limit for compressed sections" : NULL;
}

static const char *expand(struct worker *worker, struct bytes packed, bool is_zlib, uint8_t *out,
                          uint64_t size)
{
    bool is_whole = is_zlib ? inflate(worker, packed, out, size)
                            : ZSTD_decompress(out, size, packed.data, packed.size) == size;
    return is_whole ? NULL : "its compressed data is damaged";
}

const char *check_compressed_section(struct worker *worker, struct bytes contents)
{
    const struct elf_compression *header = (const struct elf_compression *)contents.data;
    if (contents.size < sizeof *header)
        return "its compression header is cut short";
    if (header->type != ELFCOMPRESS_ZLIB && header->type != ELF_COMPRESS_ZSTD)
        return "it is compressed by an unknown method";
    return check_expansion(worker, contents.size - sizeof *header, header->size);
}

const char *expand_section(struct worker *worker, struct bytes contents, uint8_t *out, uint64_t size)
{
    const struct elf_compression *header = (const struct elf_compression *)contents.data;
    return expand(worker, (struct bytes){(const uint8_t *)(header + 1), contents.size - sizeof *header},
                  header->type == ELFCOMPRESS_ZLIB, out, size);
}

const char *decompress_section(struct worker *worker, struct bytes *contents, uint64_t *alignment)
{
    struct bytes packed = *contents;
    const char *problem = check_compressed_section(worker, packed);
    if (problem)
        return problem;
    const struct elf_compression *header = (const struct elf_compression *)packed.data;
    uint64_t size = header->size;
    uint8_t *plain = allocate_uncleared(worker, size, 1);
    *contents = (struct bytes){plain, size};
    *alignment = header->alignment;
    return expand_section(worker, packed, plain, size);
}

/* The header is "ZLIB" and the size, highest byte first. Without it the section is not compressed. */
const char *decompress_old_section(struct worker *worker, struct bytes *contents)
{
    if (contents->size < 12 || !bytes_start_with(*contents, "ZLIB"))
        return NULL;
    struct bytes packed = {contents->data + 12, contents->size - 12};
    uint64_t size = __builtin_bswap64(read64(contents->data + 4));
    const char *problem = check_expansion(worker, packed.size, size);
    if (problem)
        return problem;
    uint8_t *plain = allocate_uncleared(worker, size, 1);
    *contents = (struct bytes){plain, size};
    return expand(worker, packed, true, plain, size);
}

const char *find_debug_name(const char *old_name)
{
    static const char NAMES[][20] = {
        ".debug_abbrev",       ".debug_addr",    ".debug_aranges",  ".debug_frame",    ".debug_gnu_pubnames",
        ".debug_gnu_pubtypes", ".debug_info",    ".debug_line",     ".debug_line_str", ".debug_loc",
        ".debug_loclists",     ".debug_macinfo", ".debug_macro",    ".debug_names",    ".debug_pubnames",
        ".debug_pubtypes",     ".debug_ranges",  ".debug_rnglists", ".debug_str",      ".debug_str_offsets",
        ".debug_types"};
    for (size_t index = 0; index < COUNT_OF(NAMES); index++)
        if (strings_equal(NAMES[index] + strlen("."), old_name + strlen(".z")))
            return NAMES[index];
    return old_name;
}

/* A header gives the count, whether there are addends, and a shift for offsets. Each entry then starts with
 * a number whose low bits say which of symbol, type and addend change; the rest is the step in offset. */
const char *decode_compact_relocations(struct worker *worker, struct bytes *contents)
{
    const uint8_t *cursor = contents->data, *end = cursor + contents->size;
    uint64_t header = read_uleb128(&cursor, end);
    uint64_t count = header / 8;
    if (count > contents->size)
        return "its compact relocations are cut short";
    if (count > 0 && !(header & 4))
        return "its relocations have no addends";
    struct elf_relocation *relocations = NEW_ARRAY(worker, struct elf_relocation, count);
    struct elf_relocation current = {0};
    for (uint64_t index = 0; index < count; index++) {
        if (cursor == end)
            return "its compact relocations are cut short";
        uint8_t first = *cursor++;
        uint64_t step = (uint64_t)(first & 0x7f) >> 3 | (first & 0x80 ? read_uleb128(&cursor, end) << 4 : 0);
        current.offset += step << (header & 3);
        if (first & 1)
            current.symbol += (uint32_t)read_sleb128(&cursor, end);
        if (first & 2)
            current.type += (uint32_t)read_sleb128(&cursor, end);
        if (first & 4)
            current.addend = (int64_t)((uint64_t)current.addend + (uint64_t)read_sleb128(&cursor, end));
        relocations[index] = current;
    }
    *contents = (struct bytes){(const uint8_t *)relocations, count * sizeof *relocations};
    return NULL;
}
