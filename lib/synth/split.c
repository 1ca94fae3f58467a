/* Finds and hashes the pieces of a section. */
#include "synth/split.h"

#include "base/hash.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

/* A bit for each zero among 64 bytes. */
static uint64_t find_zeros(const uint8_t *bytes)
{
    uint64_t zeros = 0;
#if defined(__SSE2__)
    for (unsigned at = 0; at < 64; at += 16) {
        __m128i block = _mm_loadu_si128((const __m128i_u *)(bytes + at));
        zeros |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_setzero_si128())) << at;
    }
#else
    for (unsigned at = 0; at < 64; at++)
        zeros |= (uint64_t)(bytes[at] == 0) << at;
#endif
    return zeros;
}

static void mark_strings(const struct merged_section *merged, const uint8_t *data, struct piece_word *words)
{
    uint64_t carry = 1;
    uint32_t whole_words = merged->input_size / 64, rest = merged->input_size % 64;
    for (uint32_t word = 0; word < whole_words; word++) {
        __builtin_prefetch(data + (size_t)word * 64 + 2048);
        uint64_t zeros = find_zeros(data + (size_t)word * 64);
        words[word].starts = zeros << 1 | carry;
        carry = zeros >> 63;
    }
    uint8_t tail[64] = {0};
    memcpy(tail, data + (size_t)whole_words * 64, rest);
    words[whole_words].starts = (find_zeros(tail) << 1 | carry) & (((uint64_t)1 << rest) - 1);
}

static void mark_wide_strings(const struct merged_section *merged, const uint8_t *data,
                              struct piece_word *words)
{
    memset(words, 0, (merged->input_size / 64 + 1) * sizeof *words);
    bool starts = true;
    for (uint32_t offset = 0; offset < merged->input_size; offset += merged->entry_size) {
        words[offset / 64].starts |= (uint64_t)starts << offset % 64;
        starts = true;
        for (uint32_t byte = 0; byte < merged->entry_size; byte++)
            starts &= data[offset + byte] == 0;
    }
}

static void find_strings(struct worker *worker, struct merged_section *merged, const uint8_t *data)
{
    uint32_t word_count = merged->input_size / 64 + 1;
    struct piece_word *words = NEW_UNCLEARED_ARRAY(worker, struct piece_word, word_count);
    merged->words = words;
    (merged->entry_size == 1 ? mark_strings : mark_wide_strings)(merged, data, words);
    for (struct piece_word *word = words; word < words + word_count; word++) {
        word->rank = merged->piece_count;
        merged->piece_count += (uint32_t)__builtin_popcountll(word->starts);
    }
}

static void list_pieces(struct worker *worker, struct merged_section *merged)
{
    struct piece *piece = merged->pieces =
        NEW_UNCLEARED_ARRAY(worker, struct piece, (size_t)merged->piece_count + 1);
    for (uint32_t word = 0; merged->words && word <= merged->input_size / 64; word++)
        for (uint64_t starts = merged->words[word].starts; starts; starts &= starts - 1)
            (piece++)->start = word * 64 + (uint32_t)__builtin_ctzll(starts);
    for (uint32_t start = 0; !merged->words && start < merged->input_size; start += merged->entry_size)
        (piece++)->start = start;
    piece->start = merged->input_size;
}

void split_into_pieces(struct worker *worker, const struct layout *layout, struct merged_section *merged,
                       uint64_t salt)
{
    const struct section *section = section_at(layout, merged->section);
    merged->entry_size = (uint32_t)section_entry_size(layout, section);
    if (section->flags & SHF_STRINGS)
        find_strings(worker, merged, section->data);
    else
        merged->piece_count = merged->input_size / merged->entry_size;
    list_pieces(worker, merged);
    for (struct piece *piece = merged->pieces; piece < merged->pieces + merged->piece_count; piece++) {
        piece->section = merged->section;
        STORE(piece->place, hash_bytes(section->data + piece->start, piece_size(piece)) + salt);
    }
}
