/* Tells inputs apart, and opens archive members as inputs. */
#include "input/input.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "format/elf.h"

enum {
    TEXT_SAMPLE_SIZE = 256
};

static lnk_input_kind identify_text(struct bytes text)
{
    bool has_started = false;
    for (size_t index = 0; index < min_u64(text.size, TEXT_SAMPLE_SIZE); index++) {
        uint8_t byte = text.data[index];
        bool is_space = byte == ' ' || (byte >= '\t' && byte <= '\r');
        if (byte < ' ' && !is_space)
            return LNK_INPUT_FOREIGN;
        if (byte == '<' && !has_started)
            return LNK_INPUT_XMLO;
        has_started |= !is_space;
    }
    return LNK_INPUT_SCRIPT;
}

lnk_input_kind identify_input(struct bytes bytes)
{
    if (bytes_start_with(bytes, ELFMAG)) {
        /* One too short to say counts as an object, whose reader then names the damage. */
        uint16_t type = bytes.size >= sizeof(struct elf_header) && bytes.data[EI_DATA] == ELFDATA2LSB
                            ? ((const struct elf_header *)bytes.data)->type
                            : ET_REL;
        return type == ET_REL   ? LNK_INPUT_OBJECT
               : type == ET_DYN ? LNK_INPUT_SHARED_LIBRARY
                                : LNK_INPUT_PROGRAM;
    }
    if (bytes_start_with(bytes, "!<arch>\n") || bytes_start_with(bytes, "!<thin>\n"))
        return LNK_INPUT_ARCHIVE;
    if (bytes_start_with(bytes, "BC\xc0\xde") || bytes_start_with(bytes, "\xde\xc0\x17\x0b"))
        return LNK_INPUT_BITCODE;
    return identify_text(skip_byte_order_mark(bytes));
}

static uint16_t elf_machine(struct bytes bytes)
{
    if (!bytes_start_with(bytes, ELFMAG) || bytes.size < sizeof(struct elf_header))
        return EM_NONE;
    if (bytes.data[EI_CLASS] != ELFCLASS64 || bytes.data[EI_DATA] != ELFDATA2LSB)
        return UINT16_MAX;
    return ((const struct elf_header *)bytes.data)->machine;
}

uint16_t input_machine(struct bytes bytes)
{
    struct archive archive;
    if (open_archive(&archive, bytes) != NULL)
        return elf_machine(bytes);
    struct archive_member member = {.next = archive.first_member};
    while (archive_continues(&archive, member.next) && !read_archive_member(&member, &archive, member.next))
        if (elf_machine(member.contents) != EM_NONE)
            return elf_machine(member.contents);
    return EM_NONE;
}

void open_input_archive(struct worker *worker, struct archive *archive, const struct input *input)
{
    const char *problem = open_archive(archive, input->bytes);
    if (problem)
        fail_in_input(worker, input, "damaged archive: %s", problem);
}

uint64_t open_input_member(struct worker *worker, struct input *member, const struct input *input,
                           const struct archive *archive, uint64_t offset)
{
    struct archive_member found;
    const char *problem = read_archive_member(&found, archive, offset);
    if (problem)
        fail_in_input(worker, input, "damaged archive: %s", problem);
    *member = (struct input){input->name, copy_bytes(worker, found.name.data, found.name.size),
                             found.contents, .notebook = input->notebook};
    if (archive->is_thin) {
        const char *path = path_beside(worker, input->name, member->member);
        if (!try_read_file(worker, path, &member->bytes))
            fail_with_errno(worker, "open",
                            format_string(worker, "%s, a member of the thin archive %s", path, input->name));
    }
    member->kind = identify_input(member->bytes);
    return found.next;
}
