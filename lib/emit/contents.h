/* The bytes of sections and headers, wherever they are to go. */
#pragma once

#include "model/layout.h"

/* A stretch of one output section: some members and the gaps around them, or some parts of one member. */
struct span {
    const struct output_section *output;
    uint64_t start, end; /* Within the output section. */
    uint32_t first_member, end_member;
    uint32_t first_part, end_part; /* Both zero if the members are written whole. */
    bool is_slice; /* It is some bytes of one member from an object, and the parts are its relocations. */
};

enum {
    WIDEST_FIELD = 8
};

/* Whether a section's bytes are those of its input, but for relocations. */
static inline bool section_is_copied(const struct layout *layout, const struct section *section)
{
    return section->kind == SECTION_PLAIN && !section->is_edited &&
           !(section->flags & (SECTION_ZEROED | SECTION_PACKED)) && !section_is_reversed(layout, section);
}

/* Where a slice starts within its section. */
uint64_t slice_start(const struct layout *layout, const struct span *slice);

/* Whether a slice's relocations all lie within it. Only then can it be written. */
bool slice_is_in_order(const struct layout *layout, const struct span *slice);

/* Each of these sets every byte that it covers. */
void write_span(struct worker *worker, const struct layout *layout, const struct span *span, uint8_t *out);
void write_section(struct worker *worker, const struct layout *layout, const struct section *section,
                   uint8_t *out);

static inline struct span whole_output(const struct output_section *output)
{
    return (struct span){output, 0, output->size, 0, output->members.count};
}

/* The most members after `last` that fit in `size` bytes, but at least one. */
struct span next_span(const struct layout *layout, const struct span *last, uint64_t size);

/* The ELF header with the program headers after it, and some of the section headers. */
uint64_t file_header_size(const struct layout *layout);
void write_file_header(const struct layout *layout, uint8_t *out);
void write_section_headers(const struct layout *layout, uint32_t first, uint32_t end, uint8_t *out);
