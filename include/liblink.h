/* liblink: a linker to embed.
 *
 * A link goes through five handles, one for each phase:
 *
 *     lnk_session   options, threads, memory and diagnostics
 *     lnk_input     one immutable file: an object, an archive, a shared library or a script
 *     lnk_symtab    the inputs of one link and, once resolved, who defines each symbol
 *     lnk_layout    what is live, and where it goes
 *     lnk_output    the bytes
 *
 * lnk_session_link does all of it from GNU ld's command line.
 *
 * Rules for every call:
 *
 * Status.     A call that can fail returns a lnk_status and takes its results first. On failure a result
 *             handle is NULL, the reasons go to the diagnostic handler, and the session stays usable. The
 *             library never exits, aborts, prints or installs a signal handler.
 * Ownership.  Free each handle with its own _free call, which accepts NULL. A handle keeps alive those it
 *             was made from, and a symbol table its inputs, so the order does not matter. Arguments are
 *             copied unless the call says that it borrows them. A pointer that a query gives, alone or in a
 *             struct, belongs to the handle that was asked and lasts until that is freed.
 * Callbacks.  A callback and its payload must stay valid until it is replaced, or until its handle and all
 *             that were made from that one are freed. It runs on the calling thread unless it says
 *             otherwise, and must not call into its session. What it is given lasts until it returns.
 * Threads.    One thread at a time may use a session and the handles made from it. Sessions are
 *             independent. No thread outlives a call.
 * Names.      Paths and symbol names are bytes ended by a zero, in no particular encoding.
 * Structs.    A struct that the library fills starts with its own size, which the caller sets:
 *             lnk_symbol_info info = {.size = sizeof info};
 * Lists.      X_count gives a length, and X the entry at an index from zero.
 * Versions.   A later 1.x only adds calls, enum values, and fields at the end of a struct.
 */
#ifndef LIBLINK_H
#define LIBLINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define LNK_API __attribute__((visibility("default")))
#else
#define LNK_API
#endif

typedef struct lnk_session lnk_session;
typedef struct lnk_input lnk_input;
typedef struct lnk_symtab lnk_symtab;
typedef struct lnk_layout lnk_layout;
typedef struct lnk_output lnk_output;

/* ---- Status and diagnostics ---------------------------------------------------------------------------- */

typedef enum lnk_status {
    LNK_OK = 0,
    LNK_ERROR_MISUSE = 1,           /* A null argument, a call out of order, a handle of another session. */
    LNK_ERROR_MEMORY = 2,           /* The allocator refused. */
    LNK_ERROR_IO = 3,               /* A file could not be read or written. */
    LNK_ERROR_OPTION = 4,           /* An unknown option, or a wrong value for one. */
    LNK_ERROR_NOT_FOUND = 5,        /* No such file, library or symbol. */
    LNK_ERROR_BAD_INPUT = 6,        /* A damaged input, or one for another target. */
    LNK_ERROR_UNSUPPORTED = 7,      /* A valid request that this build cannot serve. */
    LNK_ERROR_UNDEFINED_SYMBOL = 8, /* Something needed has no definition. */
    LNK_ERROR_DUPLICATE_SYMBOL = 9, /* Two definitions conflict. */
    LNK_ERROR_RELOCATION = 10,      /* A value does not fit, or the output cannot express it. */
    LNK_ERROR_SCRIPT = 11,          /* A fault in a linker script, version script or other text input. */
    LNK_ERROR_LAYOUT = 12,          /* Sections overlap, or overflow their region. */
    LNK_ERROR_LIMIT = 13,           /* Input past a documented limit. */
    LNK_ERROR_CANCELLED = 14,       /* The host asked to stop. */
    LNK_ERROR_PLUGIN = 15,          /* The LTO plugin failed. */
    LNK_ERROR_WARNING = 16          /* A warning, under the option fatal-warnings. */
} lnk_status;

typedef enum lnk_severity {
    LNK_SEVERITY_ANSWER = 0, /* Text that an option such as trace or print-map asked for. */
    LNK_SEVERITY_NOTE = 1,
    LNK_SEVERITY_WARNING = 2,
    LNK_SEVERITY_ERROR = 3
} lnk_severity;

/* Whether to show diagnostics in colour. The library's messages are always plain. */
typedef enum lnk_color {
    LNK_COLOR_AUTO = 0,
    LNK_COLOR_ALWAYS = 1,
    LNK_COLOR_NEVER = 2
} lnk_color;

/* One finding. A field that does not apply is NULL or zero. */
typedef struct lnk_diagnostic {
    size_t size;
    lnk_severity severity;
    lnk_status code;     /* What kind of error or warning this is. */
    const char *message; /* Complete for a reader; may span lines; no newline at the end. */
    const char *file;
    const char *member; /* Within the archive `file`. */
    const char *section;
    uint64_t offset;    /* Within `section`. */
    const char *symbol; /* As in the object, not demangled. */
    const char *source_file;
    uint32_t source_line;
} lnk_diagnostic;

/* Receives each diagnostic of a call, in an order that does not depend on threads. */
typedef void lnk_diagnostic_handler(void *payload, const lnk_diagnostic *diagnostic);

/* The library's version, such as "1.2.0". Any thread may ask. */
LNK_API const char *lnk_version(void);

/* A few words for a status. Any thread may ask. */
LNK_API const char *lnk_status_text(lnk_status status);

/* ---- Session ------------------------------------------------------------------------------------------- */

typedef enum lnk_output_kind {
    LNK_OUTPUT_PIE = 0,        /* The default. Static unless it needs a shared library. */
    LNK_OUTPUT_EXECUTABLE = 1, /* A program at a fixed address. */
    LNK_OUTPUT_SHARED_LIBRARY = 2,
    LNK_OUTPUT_OBJECT = 3, /* A partial link, which can be linked again. */
    LNK_OUTPUT_STATIC_LIBRARY = 4,
    LNK_OUTPUT_MODULE = 5 /* Code to load into this process. Only lnk_module_load chooses it. */
} lnk_output_kind;

/* The host's allocator. Blocks are few and large, and need the alignment of malloc. These may be called
 * from the library's threads, but for one session never from two at once. */
typedef void *lnk_allocate_function(void *payload, size_t size);
typedef void lnk_release_function(void *payload, void *block, size_t size);

/* The host's thread pool. It calls task(argument) `count` times, on any threads and as many at once as it
 * likes, and returns when all have returned. */
typedef void lnk_executor(void *payload, void (*task)(void *argument), void *argument, unsigned count);

/* Hears the name of each pass as it starts. Returning false cancels the call. */
typedef bool lnk_progress_handler(void *payload, const char *pass);

/* Is asked for each path before the file system is. To supply the file, set the bytes, which must stay
 * unchanged until the handle that read them and all that were made from it are freed, and return true. For
 * lnk_session_link and lnk_invocation_run, they need last only until that call returns. */
typedef bool lnk_file_provider(void *payload, const char *path, const void **bytes, size_t *size);

/* Makes a session with default options. */
LNK_API lnk_status lnk_session_new(lnk_session **session);

/* Makes a session that takes its memory from the host. The last block is released with the last handle. */
LNK_API lnk_status lnk_session_new_with_allocator(lnk_session **session, lnk_allocate_function *allocate,
                                                  lnk_release_function *release, void *payload);

LNK_API void lnk_session_free(lnk_session *session);

/* After a call on the session or one of its handles has failed, the message of the first error; a long one
 * is cut short. Freeing a handle leaves it as it is, and any other call may replace it. */
LNK_API const char *lnk_session_error(const lnk_session *session);

/* Each of these replaces a callback; NULL removes it. */
LNK_API lnk_status lnk_session_set_diagnostic_handler(lnk_session *session, lnk_diagnostic_handler *handler,
                                                      void *payload);
LNK_API lnk_status lnk_session_set_progress_handler(lnk_session *session, lnk_progress_handler *handler,
                                                    void *payload);
LNK_API lnk_status lnk_session_set_file_provider(lnk_session *session, lnk_file_provider *provider,
                                                 void *payload);
LNK_API lnk_status lnk_session_set_executor(lnk_session *session, lnk_executor *executor, void *payload);

/* Sets the most threads that a call may use, the caller's included. Zero, the default, means one for each
 * processor. The output does not depend on it. */
LNK_API lnk_status lnk_session_set_threads(lnk_session *session, unsigned count);

/* A session keeps the files that its links read and parsed, the strings that they merged, and the memory that
 * they freed, which makes the next link faster and never changes its result. Once it has linked twice, it
 * also keeps the last output file that it replaced, nameless, until the next link. This drops what is kept
 * now, and bounds each of the four from here on. The default is 512 MiB; zero keeps nothing. */
LNK_API lnk_status lnk_session_set_cache_limit(lnk_session *session, size_t size);

/* Large files are mapped, so one that another process cuts short while it is in use raises SIGBUS, and one
 * that it rewrites may crash the link. With this they are read into memory instead, which is slower. */
LNK_API lnk_status lnk_session_set_copy_inputs(lnk_session *session, bool enabled);

/* Chooses what later symbol tables and invocations make. */
LNK_API lnk_status lnk_session_set_output_kind(lnk_session *session, lnk_output_kind kind);

/* Sets any option of ldlite for later links, by its name without dashes: ("gc-sections", NULL),
 * ("icf", "safe"), ("L", "/opt/lib"), ("z", "now"). */
LNK_API lnk_status lnk_session_set_option(lnk_session *session, const char *name, const char *value);

/* Lets later links read RUST_LIBRARY_PATH, LD_RUN_PATH and LD_LIBRARY_PATH, and hand the environment on to an
 * LTO plugin. By default they do not. */
LNK_API lnk_status lnk_session_set_use_environment(lnk_session *session, bool enabled);

/* For a host that exits after one link. With this, lnk_session_link and lnk_invocation_run, when they
 * succeed, leave their memory, their mappings and the file that they replaced for the kernel to take back,
 * which is quicker. */
LNK_API lnk_status lnk_session_set_skip_teardown(lnk_session *session, bool enabled);

/* Makes the call in progress, or else the next one, stop soon with LNK_ERROR_CANCELLED. Any thread and any
 * signal handler may call this. */
LNK_API void lnk_session_cancel(lnk_session *session);

/* ---- Driver: GNU ld's command line --------------------------------------------------------------------- */

typedef struct lnk_arguments lnk_arguments;
typedef struct lnk_invocation lnk_invocation;

typedef struct lnk_invocation_info {
    size_t size;
    const char *output_path;
    lnk_output_kind output_kind;
    lnk_color color;
    size_t argument_count; /* An option and its value count as one. */
    bool may_fork;         /* The library never forks; this tells a tool that the user gave no --no-fork. */
} lnk_invocation_info;

typedef struct lnk_argument_info {
    size_t size;
    const char *option; /* Its main name, such as "library" for -l; NULL for an input file. */
    const char *value;  /* Or NULL. For an input file, its path. */
} lnk_argument_info;

/* Expands, parses and runs a command line, which does not include a program's name. */
LNK_API lnk_status lnk_session_link(lnk_session *session, size_t count, const char *const *values);

/* Replaces each @PATH with the arguments in that file. One that cannot be read stays as it is. */
LNK_API lnk_status lnk_arguments_expand(lnk_arguments **arguments, lnk_session *session, size_t count,
                                        const char *const *values);

LNK_API void lnk_arguments_free(lnk_arguments *arguments);

/* The expanded arguments. A null pointer follows the last. */
LNK_API lnk_status lnk_arguments_values(const char *const **values, size_t *count, lnk_arguments *arguments);

/* Parses expanded arguments on top of the session's present options, reading no input. Unless they or the
 * session say otherwise, the output is a program at a fixed address named a.out. */
LNK_API lnk_status lnk_invocation_parse(lnk_invocation **invocation, lnk_session *session, size_t count,
                                        const char *const *values);

LNK_API void lnk_invocation_free(lnk_invocation *invocation);

LNK_API lnk_status lnk_invocation_describe(lnk_invocation_info *info, lnk_invocation *invocation);

/* The options and inputs, in the order in which they were given. */
LNK_API lnk_status lnk_invocation_argument(lnk_argument_info *info, lnk_invocation *invocation, size_t index);

/* The file that -lNAME stands for where the invocation first has it, or else at its end. No file is opened,
 * so unlike a link this does not pass over libraries for other architectures. */
LNK_API lnk_status lnk_invocation_find_library(const char **path, lnk_invocation *invocation,
                                               const char *name);

/* Links, and writes the output and any reports. It can be called again. */
LNK_API lnk_status lnk_invocation_run(lnk_invocation *invocation);

/* ---- Input --------------------------------------------------------------------------------------------- */

typedef enum lnk_input_kind {
    LNK_INPUT_OBJECT = 0,
    LNK_INPUT_ARCHIVE = 1, /* Also a thin archive or an rlib. */
    LNK_INPUT_SHARED_LIBRARY = 2,
    LNK_INPUT_SCRIPT = 3,
    LNK_INPUT_BITCODE = 4, /* LLVM's IR. */
    LNK_INPUT_XMLO = 5,
    LNK_INPUT_PROGRAM = 6, /* Can be inspected, not linked. */
    LNK_INPUT_FOREIGN = 7  /* Any other format. */
} lnk_input_kind;

typedef struct lnk_input_info {
    size_t size;
    const char *name;
    lnk_input_kind kind;
    const void *bytes;
    size_t byte_count;
} lnk_input_info;

/* Maps a file, which must not be rewritten in place while the input lives. Any number of the session's
 * links may use an input. */
LNK_API lnk_status lnk_input_from_file(lnk_input **input, lnk_session *session, const char *path);

/* Borrows bytes, at any alignment. They must stay unchanged until the input and every handle made from it
 * are freed. `name` is for messages. */
LNK_API lnk_status lnk_input_from_memory(lnk_input **input, lnk_session *session, const char *name,
                                         const void *bytes, size_t size);

/* Like lnk_input_from_memory, but copies the bytes. */
LNK_API lnk_status lnk_input_from_copy(lnk_input **input, lnk_session *session, const char *name,
                                       const void *bytes, size_t size);

LNK_API void lnk_input_free(lnk_input *input);

LNK_API lnk_status lnk_input_describe(lnk_input_info *info, lnk_input *input);

/* The members of an archive, in order. Other inputs have none. */
LNK_API lnk_status lnk_input_member_count(size_t *count, lnk_input *input);
LNK_API lnk_status lnk_input_member(lnk_input_info *info, lnk_input *input, size_t index);

/* Saves an input's bytes, replacing the file in one step. */
LNK_API lnk_status lnk_input_write_file(lnk_input *input, const char *path);

/* ---- Object builder: an input without an ELF writer ---------------------------------------------------- */

typedef struct lnk_builder lnk_builder;

typedef enum lnk_section_kind {
    LNK_SECTION_CODE = 0,
    LNK_SECTION_DATA = 1,
    LNK_SECTION_READ_ONLY = 2, /* If it holds addresses, it becomes read-only once they are relocated. */
    LNK_SECTION_ZEROED = 3,
    LNK_SECTION_THREAD_DATA = 4,
    LNK_SECTION_THREAD_ZEROED = 5,
    LNK_SECTION_CONSTRUCTORS = 6, /* Addresses of functions to call at the start, */
    LNK_SECTION_DESTRUCTORS = 7   /* and at the end. */
} lnk_section_kind;

/* A symbol's flags. With none it is global. */
typedef enum lnk_build_flag {
    LNK_BUILD_LOCAL = 1,
    LNK_BUILD_WEAK = 2,
    LNK_BUILD_HIDDEN = 4,
    LNK_BUILD_THREAD_LOCAL = 8 /* Needed only to declare one; a definition takes it from its section. */
} lnk_build_flag;

/* S is the symbol's address, A the addend, and P the address of the field. */
typedef enum lnk_relocation_kind {
    LNK_RELOCATION_ABSOLUTE_64 = 0,     /* S + A */
    LNK_RELOCATION_ABSOLUTE_32 = 1,     /* S + A, unsigned */
    LNK_RELOCATION_RELATIVE_32 = 2,     /* S + A - P */
    LNK_RELOCATION_RELATIVE_64 = 3,     /* S + A - P; not on RISC-V */
    LNK_RELOCATION_GOT_RELATIVE_32 = 4, /* The address of a slot that holds S, + A - P */
    /* A call or jump to S + A, which may be in a shared library. The field is the 32-bit operand on x86-64,
     * the bl on AArch64, and the auipc before the jalr on RISC-V. */
    LNK_RELOCATION_CALL = 5
} lnk_relocation_kind;

/* Starts an object. `name` is for messages; `machine` is ELF's EM_ value, or zero for the session's. Sections
 * and symbols are known by numbers, which are never zero. A call that is refused changes nothing. */
LNK_API lnk_status lnk_builder_new(lnk_builder **builder, lnk_session *session, const char *name,
                                   uint16_t machine);

LNK_API void lnk_builder_free(lnk_builder *builder);

/* `name` may be NULL, for the kind's usual one. `bytes` is NULL for a zeroed kind. `alignment` is a power of
 * two. */
LNK_API lnk_status lnk_builder_add_section(uint32_t *section, lnk_builder *builder, lnk_section_kind kind,
                                           const char *name, const void *bytes, size_t size,
                                           uint64_t alignment);

/* A global symbol has one number, however often it is declared and whether or not it is defined later. For a
 * definition, `symbol` may be NULL. `flags` is a sum of lnk_build_flag values. */
LNK_API lnk_status lnk_builder_declare(uint32_t *symbol, lnk_builder *builder, const char *name,
                                       unsigned flags);
LNK_API lnk_status lnk_builder_define(uint32_t *symbol, lnk_builder *builder, const char *name,
                                      unsigned flags, uint32_t section, uint64_t offset, uint64_t size);

/* Has the field at `offset` in a section filled in by the link: by portable kind, or by ELF's R_ value. */
LNK_API lnk_status lnk_builder_relocate(lnk_builder *builder, uint32_t section, uint64_t offset,
                                        lnk_relocation_kind kind, uint32_t symbol, int64_t addend);
LNK_API lnk_status lnk_builder_relocate_elf(lnk_builder *builder, uint32_t section, uint64_t offset,
                                            uint32_t type, uint32_t symbol, int64_t addend);

/* Makes an ordinary object of what has been built so far. It does not depend on the builder, which can go on.
 */
LNK_API lnk_status lnk_builder_make_object(lnk_input **input, lnk_builder *builder);

/* ---- Symbol table -------------------------------------------------------------------------------------- */

typedef enum lnk_symbol_state {
    LNK_SYMBOL_UNDEFINED = 0,
    LNK_SYMBOL_DEFINED = 1,
    LNK_SYMBOL_COMMON = 2,
    LNK_SYMBOL_SHARED = 3 /* A shared library defines it. */
} lnk_symbol_state;

typedef struct lnk_symbol_info {
    size_t size;
    const char *name;
    lnk_symbol_state state;
    bool is_weak;
    uint8_t type;       /* ELF's STT_ value. */
    uint8_t visibility; /* ELF's STV_ value. */
    uint64_t byte_count;
    const char *file; /* Who defines it; if nobody does, who first refers to it. */
    const char *member;
} lnk_symbol_info;

typedef struct lnk_file_info {
    size_t size;
    const char *file;
    const char *member;
    lnk_input_kind kind;
    const char *wanted_symbol; /* For an archive member, the symbol that pulled it in, */
    const char *wanted_by;     /* and who referred to that, as "file" or "file(member)". */
} lnk_file_info;

/* Starts a link with a copy of the session's present options. */
LNK_API lnk_status lnk_symtab_new(lnk_symtab **symtab, lnk_session *session);

LNK_API void lnk_symtab_free(lnk_symtab *symtab);

/* Like lnk_session_set_option, for this link alone. An option such as whole-archive, as-needed or Bstatic
 * holds for the inputs added after it. */
LNK_API lnk_status lnk_symtab_set_option(lnk_symtab *symtab, const char *name, const char *value);

/* Each of these appends to the link, and order matters as on a command line. Paths are opened and libraries
 * ("m" for libm) are searched for by lnk_symtab_resolve. */
LNK_API lnk_status lnk_symtab_add_input(lnk_symtab *symtab, lnk_input *input);
LNK_API lnk_status lnk_symtab_add_file(lnk_symtab *symtab, const char *path);
LNK_API lnk_status lnk_symtab_add_library(lnk_symtab *symtab, const char *name);

/* Appends a linker script that replaces the default layout, as the option T does for a file. */
LNK_API lnk_status lnk_symtab_add_script(lnk_symtab *symtab, const char *name, const char *text);

typedef enum lnk_runtime {
    LNK_RUNTIME_STATIC = 0,
    LNK_RUNTIME_SHARED = 1
} lnk_runtime;

/* Does what a C compiler's driver would: finds the start files, libc, libgcc and interpreter for the link's
 * present kind of output, machine and sysroot, and puts them around its inputs, those added later included.
 * Each that is missing is reported, with the places searched. */
LNK_API lnk_status lnk_symtab_add_c_runtime(lnk_symtab *symtab, lnk_runtime runtime);

/* Reads the inputs, pulls in archive members and picks a definition for each symbol. It can be called once;
 * after it the table can be queried but not changed. An undefined symbol is not yet an error: that depends
 * on what the layout finds live. */
LNK_API lnk_status lnk_symtab_resolve(lnk_symtab *symtab);

/* Makes an archive of the inputs of a table that has not been resolved. It holds the objects and the members
 * of static libraries, records shared libraries as its dependencies, and does not depend on the table. Save
 * it with lnk_input_write_file, or link with it. */
LNK_API lnk_status lnk_symtab_make_static_library(lnk_input **library, lnk_symtab *symtab, const char *name);

/* The global symbols that the link's files define or refer to, in the order of those files. */
LNK_API lnk_status lnk_symtab_symbol_count(size_t *count, lnk_symtab *symtab);
LNK_API lnk_status lnk_symtab_symbol(lnk_symbol_info *info, lnk_symtab *symtab, size_t index);
LNK_API lnk_status lnk_symtab_find_symbol(lnk_symbol_info *info, lnk_symtab *symtab, const char *name);

/* The objects, archive members and shared libraries that take part, in link order. */
LNK_API lnk_status lnk_symtab_file_count(size_t *count, lnk_symtab *symtab);
LNK_API lnk_status lnk_symtab_file(lnk_file_info *info, lnk_symtab *symtab, size_t index);

/* ---- Layout -------------------------------------------------------------------------------------------- */

typedef struct lnk_section_info {
    size_t size;
    const char *name;
    uint32_t type;  /* ELF's SHT_ value. */
    uint64_t flags; /* ELF's SHF_ values. */
    uint64_t address;
    uint64_t load_address;
    uint64_t file_offset;
    uint64_t byte_count;
    uint64_t alignment;
} lnk_section_info;

typedef struct lnk_segment_info {
    size_t size;
    uint32_t type;  /* ELF's PT_ value. */
    uint32_t flags; /* ELF's PF_ values. */
    uint64_t address;
    uint64_t load_address;
    uint64_t file_offset;
    uint64_t file_size;
    uint64_t memory_size;
    uint64_t alignment;
} lnk_segment_info;

/* Finds what is live in a resolved symbol table, and gives it addresses. The table does not change. */
LNK_API lnk_status lnk_layout_new(lnk_layout **layout, lnk_symtab *symtab);

LNK_API void lnk_layout_free(lnk_layout *layout);

/* The output's sections and segments, in order. */
LNK_API lnk_status lnk_layout_section_count(size_t *count, lnk_layout *layout);
LNK_API lnk_status lnk_layout_section(lnk_section_info *info, lnk_layout *layout, size_t index);
LNK_API lnk_status lnk_layout_segment_count(size_t *count, lnk_layout *layout);
LNK_API lnk_status lnk_layout_segment(lnk_segment_info *info, lnk_layout *layout, size_t index);

/* Where the program starts. */
LNK_API lnk_status lnk_layout_entry(uint64_t *address, lnk_layout *layout);

/* Where a global symbol is. LNK_ERROR_NOT_FOUND if the output does not hold it. */
LNK_API lnk_status lnk_layout_find_symbol(uint64_t *address, lnk_layout *layout, const char *name);

/* The chain of references that keeps a global symbol, one step a line, from the symbol back to a root.
 * LNK_ERROR_NOT_FOUND if the output does not hold it. */
LNK_API lnk_status lnk_layout_why_live(const char **chain, lnk_layout *layout, const char *name);

/* ---- Output -------------------------------------------------------------------------------------------- */

/* Prepares to write a layout, any number of times. */
LNK_API lnk_status lnk_output_new(lnk_output **output, lnk_layout *layout);

/* Prepares to write, instead, a graph of the layout for Graphviz: which live files use which, or for xmlo
 * inputs which symbols. */
LNK_API lnk_status lnk_output_new_graph(lnk_output **output, lnk_layout *layout);

LNK_API void lnk_output_free(lnk_output *output);

/* Replaces the file at `path` in one step; on failure the old file stays whole. A device or a pipe is
 * written to, not replaced. */
LNK_API lnk_status lnk_output_write_file(lnk_output *output, const char *path);

/* Makes the bytes, once, in memory that the output owns. */
LNK_API lnk_status lnk_output_bytes(const void **bytes, size_t *size, lnk_output *output);

/* ---- Loading into this process ------------------------------------------------------------------------- */

/* Owns the memory that modules run in, and knows their symbols. */
typedef struct lnk_loader lnk_loader;

/* The output of one link, ready to run. Any thread may run its code. */
typedef struct lnk_module lnk_module;

typedef enum lnk_loader_flag {
    LNK_LOADER_NO_PROCESS = 1, /* Symbols are not sought in the process. */
    LNK_LOADER_GDB = 2,        /* Each module is described to GDB, debug information included. */
    LNK_LOADER_PERF_MAP = 4    /* Its functions are added to /tmp/perf-PID.map. */
} lnk_loader_flag;

/* Returns the address of a symbol that a module lacks, or NULL to let the search go on. */
typedef void *lnk_symbol_provider(void *payload, const char *name);

/* `flags` is a sum of lnk_loader_flag values. */
LNK_API lnk_status lnk_loader_new(lnk_loader **loader, lnk_session *session, unsigned flags);

LNK_API void lnk_loader_free(lnk_loader *loader);

/* Replaces the callback; NULL removes it. */
LNK_API lnk_status lnk_loader_set_symbol_provider(lnk_loader *loader, lnk_symbol_provider *provider,
                                                  void *payload);

/* Resolves a symbol table as LNK_OUTPUT_MODULE, lays it out in this process, and runs its constructors. A
 * symbol that its objects lack comes from the first of these that has it: the provider, the loader's modules
 * from the latest back, the table's shared libraries, and the process. The module does not depend on the
 * table or its inputs. The table can then be queried, but not laid out or loaded again. Constructors and
 * destructors may call into the session. */
LNK_API lnk_status lnk_module_load(lnk_module **module, lnk_loader *loader, lnk_symtab *symtab);

/* Likewise for one object, or for all the members of one archive. */
LNK_API lnk_status lnk_module_load_input(lnk_module **module, lnk_loader *loader, lnk_input *input);

/* Hides the module's symbols, and once no later module uses them runs its destructors and unloads it. No
 * thread may be running its code then. */
LNK_API void lnk_module_free(lnk_module *module);

/* The address of a global symbol that the module defines; for a thread-local one, of the calling thread's
 * copy. It lasts until the module is freed. LNK_ERROR_NOT_FOUND if there is none. */
LNK_API lnk_status lnk_module_find_symbol(void **address, lnk_module *module, const char *name);

/* Likewise, in the latest of the loader's modules that defines the symbol and does not hide it. */
LNK_API lnk_status lnk_loader_find_symbol(void **address, lnk_loader *loader, const char *name);

/* ---- Inspection ---------------------------------------------------------------------------------------- */

typedef struct lnk_inspection lnk_inspection;

typedef enum lnk_ir_kind {
    LNK_IR_NONE = 0,
    LNK_IR_GCC_SLIM = 1,
    LNK_IR_GCC_FAT = 2, /* Machine code as well. */
    LNK_IR_LLVM = 3,
    LNK_IR_LLVM_FAT = 4
} lnk_ir_kind;

/* An input, or one of its members. A string that does not apply is NULL. */
typedef struct lnk_part_info {
    size_t size;
    const char *name;
    lnk_input_kind kind;
    size_t byte_count;
    const char *target; /* A machine, a triple, or libbfd's name for a foreign format. */
    lnk_ir_kind ir;
    const char *soname;
    const char *crate_name;
    const char *rustc_version;
    const char *const *dependencies; /* Sonames, and the -l and -L options that were recorded. */
    size_t dependency_count;
    size_t section_count;
    size_t symbol_count;
} lnk_part_info;

typedef struct lnk_part_symbol_info {
    size_t size;
    const char *name;
    const char *readable_name; /* Demangled, or else the same. */
    const char *section;       /* Or NULL. */
    uint64_t value;
    uint64_t byte_count;
    lnk_symbol_state state;
    uint8_t type; /* ELF's STT_ value. */
    bool is_local;
    bool is_weak;
    bool is_needed; /* No part defines it, and this is the first reference that is not weak. */
} lnk_part_symbol_info;

/* Reads all that an input holds, whatever its machine; foreign formats are read through libbfd. Part zero is
 * the input, and the members of an archive follow; it takes its target, IR and crate from them. */
LNK_API lnk_status lnk_inspection_new(lnk_inspection **inspection, lnk_input *input);

LNK_API void lnk_inspection_free(lnk_inspection *inspection);

LNK_API lnk_status lnk_inspection_part_count(size_t *count, lnk_inspection *inspection);
LNK_API lnk_status lnk_inspection_part(lnk_part_info *info, lnk_inspection *inspection, size_t part);
LNK_API lnk_status lnk_inspection_section(lnk_section_info *info, lnk_inspection *inspection, size_t part,
                                          size_t index);
LNK_API lnk_status lnk_inspection_symbol(lnk_part_symbol_info *info, lnk_inspection *inspection, size_t part,
                                         size_t index);

/* ---- Import libraries for Windows ---------------------------------------------------------------------- */

/* The exports of one DLL, which need not exist yet. */
typedef struct lnk_implib lnk_implib;

/* The objects of several DLLs, and what each DLL needs from the others. */
typedef struct lnk_dll_graph lnk_dll_graph;

typedef enum lnk_coff_machine {
    LNK_COFF_I386 = 0x14c,
    LNK_COFF_X86_64 = 0x8664,
    LNK_COFF_ARM64 = 0xaa64
} lnk_coff_machine;

typedef enum lnk_implib_flag {
    LNK_IMPLIB_KILL_AT = 1,               /* The DLL exports f@8 and @f@8 as f. No effect on ARM64. */
    LNK_IMPLIB_NO_LEADING_UNDERSCORE = 2, /* Symbols get no underscore on i386 either. */
    LNK_IMPLIB_LONG_FORM = 4 /* Whole objects: GNU ld needs them if one DLL has several libraries. */
} lnk_implib_flag;

/* The keywords of a .def file. */
typedef enum lnk_export_flag {
    LNK_EXPORT_DATA = 1,     /* Only __imp_NAME is defined. */
    LNK_EXPORT_CONSTANT = 2, /* NAME is the import's address slot, like __imp_NAME. */
    LNK_EXPORT_NONAME = 4,   /* Imported by ordinal. */
    LNK_EXPORT_PRIVATE = 8   /* Left out of the library. */
} lnk_export_flag;

/* What one DLL needs from another. */
typedef struct lnk_dll_edge_info {
    size_t size;
    const char *user;
    const char *provider;
    bool is_backward; /* The user is linked before the provider exists, so it needs an import library. */
    size_t symbol_count;
    const char *def_text; /* A .def file for the provider that lists just those symbols. */
} lnk_dll_edge_info;

/* Hears one name. */
typedef void lnk_name_handler(void *payload, const char *name);

/* Starts an empty import library. `flags` is a sum of lnk_implib_flag values. */
LNK_API lnk_status lnk_implib_new(lnk_implib **implib, lnk_session *session, lnk_coff_machine machine,
                                  unsigned flags);

LNK_API void lnk_implib_free(lnk_implib *implib);

/* Names the DLL, extension included. This overrides any LIBRARY or NAME statement. */
LNK_API lnk_status lnk_implib_set_dll_name(lnk_implib *implib, const char *name);

/* Each of these adds the exports of a .def file, in UTF-8 or UTF-16, or on failure none of them. `name` is
 * for messages. */
LNK_API lnk_status lnk_implib_add_def_file(lnk_implib *implib, const char *path);
LNK_API lnk_status lnk_implib_add_def_text(lnk_implib *implib, const char *name, const void *text,
                                           size_t size);

/* Adds what `name == import_name @ordinal FLAGS` would. `import_name` may be NULL and `ordinal` zero; `flags`
 * is a sum of lnk_export_flag values. */
LNK_API lnk_status lnk_implib_add_export(lnk_implib *implib, const char *name, const char *import_name,
                                         uint32_t ordinal, unsigned flags);

/* Writes the archive, as lnk_output_write_file does, or gives its bytes. Those last as long as the handle,
 * and are made again only after a change. More than 65,535 exports is LNK_ERROR_LIMIT. */
LNK_API lnk_status lnk_implib_write_file(lnk_implib *implib, const char *path);
LNK_API lnk_status lnk_implib_bytes(const void **bytes, size_t *size, lnk_implib *implib);

/* Names each DLL that an import library imports from, once. LNK_ERROR_NOT_FOUND if there is none. */
LNK_API lnk_status lnk_input_identify_dlls(lnk_input *input, lnk_name_handler *handler, void *payload);

LNK_API lnk_status lnk_dll_graph_new(lnk_dll_graph **graph, lnk_session *session);

LNK_API void lnk_dll_graph_free(lnk_dll_graph *graph);

/* Each of these reads a COFF object, or all those of an archive, as part of the DLL named `dll`. The DLLs
 * are taken to be linked in the order in which they are first named. The graph copies what it needs. */
LNK_API lnk_status lnk_dll_graph_add_file(lnk_dll_graph *graph, const char *dll, const char *path);
LNK_API lnk_status lnk_dll_graph_add_input(lnk_dll_graph *graph, const char *dll, lnk_input *input);

/* The edges between the DLLs added so far, ordered by user and then by provider. */
LNK_API lnk_status lnk_dll_graph_edge_count(size_t *count, lnk_dll_graph *graph);
LNK_API lnk_status lnk_dll_graph_edge(lnk_dll_edge_info *info, lnk_dll_graph *graph, size_t index);

/* Writes an edge's .def file, as lnk_output_write_file does. */
LNK_API lnk_status lnk_dll_graph_write_def(lnk_dll_graph *graph, size_t index, const char *path);

#ifdef __cplusplus
}
#endif

#endif
