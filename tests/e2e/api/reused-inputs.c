/* reused-inputs OBJECT ARCHIVE: links the two, from memory, several times in each of many sessions. */
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: not true: %s\n", __LINE__, #condition), exit(1)))

enum {
    INPUT_COUNT = 2,
    LINK_COUNT = 4
};

/* An allocator that refuses one block, or none if `refused` is zero. */
struct ledger {
    size_t refused, asked, held;
};

static void *take_block(void *payload, size_t size)
{
    struct ledger *ledger = payload;
    if (++ledger->asked == ledger->refused)
        return NULL;
    ledger->held += size;
    return malloc(size);
}

static void return_block(void *payload, void *block, size_t size)
{
    ((struct ledger *)payload)->held -= size;
    free(block);
}

static lnk_input_info files[INPUT_COUNT];
static void *first_output;
static size_t first_size;

static void expect_same_output(const void *bytes, size_t size)
{
    if (!first_output) {
        first_output = malloc(size);
        MUST(first_output);
        memcpy(first_output, bytes, size);
        first_size = size;
    }
    MUST(size == first_size && memcmp(bytes, first_output, size) == 0);
}

static lnk_status link_inputs(lnk_session *session, lnk_input **inputs)
{
    lnk_symtab *symtab = NULL;
    lnk_layout *layout = NULL;
    lnk_output *output = NULL;
    const void *bytes;
    size_t size;
    lnk_status status = lnk_symtab_new(&symtab, session);
    for (int index = 0; !status && index < INPUT_COUNT; index++)
        status = lnk_symtab_add_input(symtab, inputs[index]);
    if (!status && !(status = lnk_symtab_resolve(symtab)) && !(status = lnk_layout_new(&layout, symtab)) &&
        !(status = lnk_output_new(&output, layout)) && !(status = lnk_output_bytes(&bytes, &size, output)))
        expect_same_output(bytes, size);
    lnk_output_free(output);
    lnk_layout_free(layout);
    lnk_symtab_free(symtab);
    return status;
}

/* The link that meets a refusal fails, and those after it succeed. Returns the memory that the inputs held.
 */
static size_t run_session(struct ledger *ledger, int link_count)
{
    lnk_session *session = NULL;
    lnk_input *inputs[INPUT_COUNT] = {NULL};
    lnk_status status = lnk_session_new_with_allocator(&session, take_block, return_block, ledger);
    for (int index = 0; !status && index < INPUT_COUNT; index++)
        status = lnk_input_from_memory(&inputs[index], session, files[index].name, files[index].bytes,
                                       files[index].byte_count);
    MUST(status == LNK_OK || status == LNK_ERROR_MEMORY);
    for (int round = 0; !status && round < link_count; round++) {
        size_t asked = ledger->asked;
        lnk_status result = link_inputs(session, inputs);
        bool was_refused = asked < ledger->refused && ledger->refused <= ledger->asked;
        MUST(result == (was_refused ? LNK_ERROR_MEMORY : LNK_OK));
    }
    size_t held = ledger->held;
    for (int index = 0; index < INPUT_COUNT; index++)
        lnk_input_free(inputs[index]);
    held -= ledger->held;
    lnk_session_free(session);
    MUST(ledger->held == 0);
    return held;
}

/* What the session knows of a file does not hold for the first half of its bytes. */
static void link_half(lnk_session *session, lnk_input **mapped)
{
    MUST(link_inputs(session, mapped) == LNK_OK);
    lnk_input *whole, *half;
    MUST(lnk_input_from_memory(&whole, session, "whole", files[0].bytes, files[0].byte_count) == LNK_OK);
    MUST(lnk_input_from_memory(&half, session, "half", files[0].bytes, files[0].byte_count / 2) == LNK_OK);
    MUST(link_inputs(session, (lnk_input *[]){whole, mapped[1]}) == LNK_OK);
    MUST(link_inputs(session, (lnk_input *[]){half, mapped[1]}) == LNK_ERROR_BAD_INPUT);
    lnk_input_free(whole);
    lnk_input_free(half);
}

int main(int count, char **values)
{
    lnk_session *reader;
    lnk_input *mapped[INPUT_COUNT];
    MUST(count == INPUT_COUNT + 1 && lnk_session_new(&reader) == LNK_OK);
    for (int index = 0; index < INPUT_COUNT; index++) {
        files[index].size = sizeof files[index];
        MUST(lnk_input_from_file(&mapped[index], reader, values[index + 1]) == LNK_OK);
        MUST(lnk_input_describe(&files[index], mapped[index]) == LNK_OK);
    }
    size_t without_notes = run_session(&(struct ledger){0}, 1);
    struct ledger unlimited = {0};
    MUST(run_session(&unlimited, LINK_COUNT) > without_notes);
    for (size_t refused = 1; refused <= unlimited.asked; refused++)
        run_session(&(struct ledger){refused}, LINK_COUNT);
    link_half(reader, mapped);

    for (int index = 0; index < INPUT_COUNT; index++)
        lnk_input_free(mapped[index]);
    lnk_session_free(reader);
    free(first_output);
}
