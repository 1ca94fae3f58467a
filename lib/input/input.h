/* An input: a named run of bytes of a known kind. It holds nothing of any one link. */
#pragma once

#include "base/notebook.h"
#include "format/archive.h"

struct input {
    const char *name;
    const char *member; /* Within the archive `name`, or NULL. */
    struct bytes bytes;
    lnk_input_kind kind;
    struct notebook *notebook; /* Of the file that it is, or is part of; or NULL. */
};

/* Tells the kind from the first bytes. Text that is not XML counts as a script. */
lnk_input_kind identify_input(struct bytes bytes);

/* The e_machine of an ELF file or of an archive's first ELF member. EM_NONE if there is none to tell, and
 * UINT16_MAX for ELF of another class or byte order. */
uint16_t input_machine(struct bytes bytes);

/* These fail the call if the archive is damaged. */
void open_input_archive(struct worker *worker, struct archive *archive, const struct input *input);

/* Opens the member whose header is at `offset`, reading its file if the archive is thin. Returns the offset
 * of the next header. */
uint64_t open_input_member(struct worker *worker, struct input *member, const struct input *input,
                           const struct archive *archive, uint64_t offset);

/* Fails the call with a message that starts with the input's name. */
#define fail_in_input(worker, input, ...) \
    fail_in_file(worker, LNK_ERROR_BAD_INPUT, (input)->name, (input)->member, __VA_ARGS__)

static inline const char *describe_input(struct worker *worker, const struct input *input)
{
    return describe_member(worker, input->name, input->member);
}
