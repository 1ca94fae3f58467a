/* Copies sections into place and relocates them. */
#include "emit/contents.h"

#include "base/diagnostic.h"
#include "base/mapped_files.h"
#include "format/compression.h"
#include "model/arch.h"
#include "reloc/digest.h"
#include "reloc/prefetch.h"
#include "synth/frames.h"
#include "synth/merge.h"

static void write_parts(struct worker *worker, const struct layout *layout, const struct synthetic *synthetic,
                        uint32_t first, uint32_t end, uint8_t *out)
{
    const uint64_t *offsets = synthetic->part_offsets;
    memset(out, 0, offsets[end] - offsets[first]);
    for (uint32_t part = first; part < end; part++)
        if (offsets[part + 1] > offsets[part])
            synthetic->write(worker, layout, synthetic, part, out + (offsets[part] - offsets[first]));
}

static void write_synthetic(struct worker *worker, const struct layout *layout, const struct section *section,
                            uint8_t *out)
{
    const struct synthetic *synthetic = &layout->synthetics.items[section->detail];
    if (synthetic->part_count > 0) {
        write_parts(worker, layout, synthetic, 0, synthetic->part_count, out);
    } else if (synthetic->write) {
        memset(out, 0, section->size);
        synthetic->write(worker, layout, synthetic, 0, out);
    } else {
        memcpy(out, section->data, section->size);
    }
}

static void reverse_words(uint8_t *words, uint64_t size)
{
    for (uint8_t *low = words, *high = words + size - 8; low < high; low += 8, high -= 8) {
        uint64_t word = read64(low);
        write64(low, read64(high));
        write64(high, word);
    }
}

static void unpack_section(struct worker *worker, const struct layout *layout, const struct section *section,
                           uint8_t *out)
{
    const struct file *file = section_file(layout, section);
    const char *problem =
        expand_section(worker, elf_contents(&file->elf, section_header(layout, section)), out, section->size);
    if (problem)
        fail_in_input(worker, &file->input, "section %s: %s", section_name(layout, section), problem);
}

void write_section(struct worker *worker, const struct layout *layout, const struct section *section,
                   uint8_t *out)
{
    if (UNLIKELY(section->flags & SECTION_ZEROED)) {
        memset(out, 0, section->size);
    } else if (LIKELY(section->kind == SECTION_PLAIN && !section->is_edited)) {
        if (UNLIKELY(section->flags & SECTION_PACKED))
            unpack_section(worker, layout, section, out);
        else
            memcpy(out, section->data, section->size);
        if (section->relocation_count > 0)
            layout->arch->apply(worker, layout, section, out, 0, section->relocation_count, 0);
        if (UNLIKELY(section_is_reversed(layout, section)))
            reverse_words(out, section->size);
    } else if (section->kind == SECTION_PLAIN) {
        layout->arch->write_edited(worker, layout, section, out);
    } else if (section->kind == SECTION_MERGED) {
        write_merged_section(layout, section, out);
    } else if (section->kind == SECTION_FRAMES) {
        write_frames(worker, layout, section, out);
    } else {
        write_synthetic(worker, layout, section, out);
    }
}

/* The pieces of .init and .fini run on into each other, so a gap there must do nothing rather than trap. */
static uint8_t default_filler(const struct layout *layout, const struct output_section *output)
{
    enum {
        X86_NOP = 0x90
    };
    if (!(output->flags & SHF_EXECINSTR))
        return 0;
    bool falls_through = strings_equal(output->name, ".init") || strings_equal(output->name, ".fini");
    return falls_through && layout->arch->machine == EM_X86_64 ? X86_NOP : layout->arch->code_filler;
}

/* Each gap starts its pattern afresh. */
static void fill_gap(const struct output_section *output, uint8_t filler, uint64_t start, uint64_t end,
                     uint8_t *out)
{
    memset(out, filler, end - start);
    FOR_EACH (fill, &output->fills) {
        uint64_t from = max_u64(start, fill->offset);
        uint64_t to =
            fill + 1 < output->fills.items + output->fills.count ? min_u64(end, fill[1].offset) : end;
        for (uint64_t offset = from; offset < to && fill->pattern.size > 0; offset++)
            out[offset - start] = fill->pattern.data[(offset - from) % fill->pattern.size];
    }
}

enum {
    LEAST_SPENT_CODE = 256 << 10,   /* Code and data share their pages with much that is still to be read. */
    LEAST_THRIFTY_OUTPUT = 16 << 20 /* A smaller link has little memory to save, and its time counts more. */
};

static void forget_input(struct worker *worker, const struct layout *layout, const struct file *file,
                         const void *start, size_t size)
{
    if (layout->file_size >= LEAST_THRIFTY_OUTPUT)
        forget_pages(worker, file->source->input.bytes, start, size);
}

/* Input that has been copied and will not be read again. Neighbours are given back together. */
struct spent_input {
    const struct layout *layout;
    size_t least; /* Giving pages back interrupts the other threads, so less than this is not worth it. */
    const struct file *file;
    const uint8_t *start, *end;
};

static void spend_input(struct worker *worker, struct spent_input *spent, const struct file *file,
                        const void *start, size_t size)
{
    enum {
        LARGEST_STEP = 16 << 10
    };
    if (file != spent->file || (uintptr_t)start - (uintptr_t)spent->end > LARGEST_STEP) {
        if (spent->file && (size_t)(spent->end - spent->start) >= spent->least)
            forget_input(worker, spent->layout, spent->file, spent->start,
                         (size_t)(spent->end - spent->start));
        *spent = (struct spent_input){spent->layout, spent->least, file, start};
    }
    spent->end = file ? (const uint8_t *)start + size : NULL;
}

static const struct section *sliced_section(const struct layout *layout, const struct span *slice)
{
    return section_at(layout, slice->output->members.items[slice->first_member]);
}

uint64_t slice_start(const struct layout *layout, const struct span *slice)
{
    return slice->start - (sliced_section(layout, slice)->address - slice->output->address);
}

/* Past the section's end a field is an error, which applying it reports. */
bool slice_is_in_order(const struct layout *layout, const struct span *slice)
{
    const struct section *section = sliced_section(layout, slice);
    uint64_t start = slice_start(layout, slice), end = start + (slice->end - slice->start);
    if (end < section->size && end - start < WIDEST_FIELD)
        return slice->first_part == slice->end_part;
    uint64_t last = end == section->size ? UINT64_MAX : end - WIDEST_FIELD;
    bool is_in_order = true;
    /* With a digest, the first and the last tell. */
    uint32_t count = slice->end_part - slice->first_part,
             step = count > 1 && has_digest(layout, section) ? count - 1 : 1;
    for (uint32_t index = slice->first_part; index < slice->end_part; index += step)
        is_in_order &= section->relocations[index].offset - start <= last - start;
    return is_in_order;
}

static void write_slice(struct worker *worker, const struct layout *layout, const struct span *slice,
                        uint8_t *out)
{
    const struct section *section = sliced_section(layout, slice);
    uint64_t start = slice_start(layout, slice), size = slice->end - slice->start;
    uint32_t count = slice->end_part - slice->first_part;
    const struct file *file = section_file(layout, section);
    memcpy(out, section->data + start, size);
    forget_input(worker, layout, file, section->data + start, size);
    if (count == 0)
        return;
    layout->arch->apply(worker, layout, section, out - start, slice->first_part, count, 0);
    forget_input(worker, layout, file, section->relocations + slice->first_part,
                 count * sizeof *section->relocations);
}

void write_span(struct worker *worker, const struct layout *layout, const struct span *span, uint8_t *out)
{
    const struct output_section *output = span->output;
    const uint32_t *members = output->members.items;
    if (span->is_slice) {
        write_slice(worker, layout, span, out);
        return;
    }
    if (span->end_part > 0) {
        write_parts(worker, layout, synthetic_at(layout, members[span->first_member]), span->first_part,
                    span->end_part, out);
        return;
    }
    uint8_t filler = default_filler(layout, output);
    uint64_t done = span->start;
    struct spent_input data = {layout, output->flags & SHF_ALLOC ? LEAST_SPENT_CODE : 0}, relocations = data;
    for (uint32_t member = span->first_member; member < span->end_member; member++) {
        prefetch_sections(layout, members + member, span->end_member - member, USE_TO_COPY);
        const struct section *section = section_at(layout, members[member]);
        uint64_t start = section->address - output->address;
        if (section->size == 0)
            continue;
        if (start > done)
            fill_gap(output, filler, done, start, out + (done - span->start));
        write_section(worker, layout, section, out + (start - span->start));
        done = start + section->size;
        if (section->kind == SECTION_PLAIN || section->kind == SECTION_MERGED)
            spend_input(worker, &data, section_file(layout, section), section->data,
                        section->flags & SECTION_PACKED ? section_header(layout, section)->size
                                                        : section->size);
        if (section->relocation_count > 0 && !(section->flags & SHF_WRITE))
            spend_input(worker, &relocations, section_file(layout, section), section->relocations,
                        section->relocation_count * sizeof *section->relocations);
    }
    spend_input(worker, &data, NULL, NULL, 0);
    spend_input(worker, &relocations, NULL, NULL, 0);
    if (span->end > done)
        fill_gap(output, filler, done, span->end, out + (done - span->start));
}

static uint64_t member_start(const struct layout *layout, const struct output_section *output,
                             uint32_t member)
{
    return member < output->members.count
               ? section_at(layout, output->members.items[member])->address - output->address
               : output->size;
}

struct span next_span(const struct layout *layout, const struct span *last, uint64_t size)
{
    const struct output_section *output = last->output;
    uint32_t fits = last->end_member + 1, too_many = output->members.count + 1;
    while (too_many - fits > 1) {
        uint32_t middle = fits + (too_many - fits) / 2;
        *(member_start(layout, output, middle) - last->end <= size ? &fits : &too_many) = middle;
    }
    return (struct span){output, last->end, member_start(layout, output, fits), last->end_member, fits};
}
