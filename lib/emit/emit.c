/* The writer. It cuts the file into batches, and each worker builds one at a time in a buffer that stays in
 * its cache: copy, relocate, hash for the build-id, write. The cuts depend only on the layout, so the
 * build-id does not depend on threads. */
#include "emit/emit.h"

#include "base/hash.h"
#include "emit/batches.h"
#include "emit/image.h"
#include "emit/outbox.h"
#include "synth/notes.h"

struct writer {
    const struct layout *layout;
    struct batch_plan plan;
    atomic_bool met_disorder;
    struct post post; /* Either this has a file, */
    uint8_t *image;   /* or this is memory for the whole output. */
    XXH128_hash_t *hashes;
    struct outbox *outboxes; /* One for each worker. */
};

static void fill_batch(struct worker *worker, const struct writer *writer, const struct batch *batch,
                       uint8_t *out)
{
    const struct layout *layout = writer->layout;
    uint64_t done = batch->start;
    if (batch->start == 0) {
        write_file_header(layout, out);
        done = file_header_size(layout);
    }
    for (uint32_t index = batch->first_span; index < batch->end_span; index++) {
        const struct span *span = &writer->plan.spans.items[index];
        uint64_t start = span->output->offset + span->start;
        memset(out + (done - batch->start), 0, start - done);
        write_span(worker, layout, span, out + (start - batch->start));
        done = span->output->offset + span->end;
    }
    if (batch->end > layout->sections_offset) {
        uint64_t start = max_u64(batch->start, layout->sections_offset);
        memset(out + (done - batch->start), 0, start - done);
        write_section_headers(layout,
                              (uint32_t)((start - layout->sections_offset) / sizeof(struct elf_section)),
                              (uint32_t)((batch->end - layout->sections_offset) / sizeof(struct elf_section)),
                              out + (start - batch->start));
    }
}

/* A slice of a large section with nothing to change is written straight from the input. */
static const uint8_t *unchanged_bytes(const struct writer *writer, const struct batch *batch)
{
    if (batch->end_span != batch->first_span + 1 || writer->image)
        return NULL;
    const struct span *span = &writer->plan.spans.items[batch->first_span];
    if (!span->is_slice || span->end - span->start != batch->end - batch->start)
        return NULL;
    const struct section *section =
        section_at(writer->layout, span->output->members.items[span->first_member]);
    return section->relocation_count == 0 ? section->data + slice_start(writer->layout, span) : NULL;
}

static void write_batch(struct worker *worker, void *context, uint32_t index)
{
    struct writer *writer = context;
    const struct batch *batch = &writer->plan.batches.items[index];
    for (uint32_t span = batch->first_span; span < batch->end_span; span++)
        if (writer->plan.spans.items[span].is_slice &&
            !slice_is_in_order(writer->layout, &writer->plan.spans.items[span]))
            STORE(writer->met_disorder, true);
    if (LOAD(writer->met_disorder))
        return;
    if (writer->image && index > 0 && batch[-1].end < batch->start)
        memset(writer->image + batch[-1].end, 0, batch->start - batch[-1].end);
    struct outbox *outbox = &writer->outboxes[worker->index];
    const uint8_t *unchanged = unchanged_bytes(writer, batch);
    uint8_t *room = NULL;
    if (!unchanged) {
        room = writer->image ? writer->image + batch->start
                             : extend_outbox(worker, &writer->post, outbox, batch->start, batch->end);
        fill_batch(worker, writer, batch, room);
    }
    if (writer->hashes)
        writer->hashes[index] = hash_block(room ? room : unchanged, batch->end - batch->start);
    if (unchanged)
        send_directly(worker, &writer->post, batch->start, unchanged, batch->end - batch->start);
    else if (!writer->image)
        offer_outbox(worker, &writer->post, outbox);
}

/* The id is a hash of the batches' hashes, taken while its own bytes were zero. */
static void write_build_id(struct worker *worker, const struct writer *writer, size_t size)
{
    const struct layout *layout = writer->layout;
    XXH128_hash_t id[2];
    for (unsigned half = 0; half < COUNT_OF(id); half++)
        id[half] =
            XXH3_128bits_withSeed(writer->hashes, writer->plan.batches.count * sizeof *writer->hashes, half);
    const struct section *note = section_at(layout, layout->roles[ROLE_BUILD_ID]);
    const struct output_section *output = &layout->outputs.items[note->output];
    uint64_t offset = output->offset + (note->address - output->address) + BUILD_ID_OFFSET;
    if (writer->image)
        memcpy(writer->image + offset, id, size);
    else
        write_output_range(worker, writer->post.file, offset, id, size);
}

static void write_everything(struct worker *worker, struct writer *writer)
{
    const struct layout *layout = writer->layout;
    uint32_t note_output = section_at(layout, layout->roles[ROLE_BUILD_ID])->output;
    size_t id_size = note_output && layout->outputs.items[note_output].type != SHT_NOBITS
                         ? hashed_build_id_size(layout->settings)
                         : 0;
    writer->post.file_size = layout->file_size;
    writer->post.turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    writer->outboxes = NEW_ARRAY(worker, struct outbox, worker_count(worker));
    /* Relocations are nearly always in order, so that is checked only as they are read. If not, we start
     * again. */
    do {
        writer->plan = plan_batches(worker, layout, !atomic_exchange(&writer->met_disorder, false));
        if (id_size > 0)
            writer->hashes = NEW_ARRAY(worker, XXH128_hash_t, writer->plan.batches.count);
        writer->post.block_size = writer->plan.batch_size;
        parallel_for(worker, writer->plan.batches.count, layout->file_size, write_batch, writer);
        for (unsigned index = 0; index < worker_count(worker); index++)
            empty_outbox(worker, &writer->post, &writer->outboxes[index]);
    } while (LOAD(writer->met_disorder));
    if (id_size > 0)
        write_build_id(worker, writer, id_size);
    stop_on_error(worker);
}

void emit_file(struct worker *worker, const struct layout *layout, const char *path)
{
    if (layout->settings->output_format) {
        struct bytes image = emit_bytes(worker, layout);
        write_whole_file(worker, path, image.data, image.size, MODE_PROGRAM);
        return;
    }
    begin_pass(worker, "write output");
    struct writer writer = {
        layout, .post.file = create_output_file(worker, path, layout->file_size,
                                                makes_object(layout->link) ? MODE_DATA : MODE_PROGRAM)};
    write_everything(worker, &writer);
    begin_pass(worker, "replace output");
    release_threads(worker->call);
    commit_output_file(worker, writer.post.file);
}

struct bytes emit_bytes(struct worker *worker, const struct layout *layout)
{
    begin_pass(worker, "write output");
    struct writer writer = {layout, .image = allocate_uncleared(worker, layout->file_size, 1)};
    write_everything(worker, &writer);
    struct bytes elf = {writer.image, layout->file_size};
    return layout->settings->output_format ? emit_image(worker, layout, elf) : elf;
}
