/* What the fuzz targets share. A case is a command line, one argument a line, and then any number of files,
 * each after FILE_MARK, its name and a newline. */
#pragma once

#include <liblink.h>

#define FILE_MARK "\n<<FILE>>"

enum {
    MOST_ARGUMENTS = 64,
    MOST_FILES = 32
};

/* Each file has a block of its own, so that ASan sees a read past its end. */
struct fuzz_case {
    lnk_session *session; /* Reads only the case's files, writes only /dev/null, and has little memory. */
    size_t argument_count, file_count;
    const char *arguments[MOST_ARGUMENTS + 2];
    struct case_file {
        char *name;
        void *bytes;
        size_t size;
    } files[MOST_FILES];
};

/* Each target defines this. */
void run_case(struct fuzz_case *given);

/* Reads a string that the library returned, which may be NULL, to its end. */
void touch(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
