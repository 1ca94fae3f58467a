/* What the user asked of one link. All zeros is the default, and the driver's option table fills it in.
 * Each field is named after its option; the reference page says what they do. */
#pragma once

#include "input/search.h"

/* For an option whose default depends on the rest of the link. */
enum choice {
    CHOICE_DEFAULT,
    CHOICE_YES,
    CHOICE_NO
};

static inline bool choose(uint8_t choice, bool by_default)
{
    return choice == CHOICE_DEFAULT ? by_default : choice == CHOICE_YES;
}

/* For a number whose default is not zero. */
struct optional {
    bool is_set;
    uint64_t value;
};

static inline uint64_t value_or(struct optional number, uint64_t by_default)
{
    return number.is_set ? number.value : by_default;
}

/* The options that hold for the inputs after them, and that push-state saves. */
struct input_mode {
    bool as_needed;
    bool whole_archive;
    bool is_lazy;             /* Between start-lib and end-lib, an object is like an archive member. */
    bool is_binary;           /* Raw bytes, to be wrapped in an object. */
    bool is_static;           /* Shared libraries are neither sought nor accepted. */
    bool is_recorded;         /* A static library lists it as a dependency instead of holding its members. */
    struct preference prefer; /* All zeros for the default. */
};

enum item_kind {
    ITEM_FILE,
    ITEM_LIBRARY,
    ITEM_SCRIPT, /* Replaces the default layout, unlike a script that is an ITEM_FILE. */
    ITEM_DEFSYM,
};

struct link_item {
    enum item_kind kind;
    const char *name;
    struct bytes contents; /* No data until the file is opened, unless it came from memory. */
    struct input_mode mode;
    struct notebook *notebook; /* Of an input handle. */
};

struct named_address {
    const char *name;
    uint64_t address;
};

struct plugin_option {
    const char *plugin; /* The one named last before it, or NULL. */
    const char *text;
};

enum folding {
    FOLD_NONE,
    FOLD_SAFE,
    FOLD_ALL
};
enum strip_level {
    STRIP_NOTHING,
    STRIP_DEBUG,
    STRIP_ALL
};
enum discard_level {
    DISCARD_DEFAULT,
    DISCARD_NONE,
    DISCARD_TEMPORARY,
    DISCARD_ALL
};
enum hash_style {
    HASH_BOTH,
    HASH_GNU,
    HASH_SYSV
};
enum build_id_style {
    BUILD_ID_NONE,
    BUILD_ID_FAST,
    BUILD_ID_MD5,
    BUILD_ID_SHA1,
    BUILD_ID_SHA256,
    BUILD_ID_UUID,
    BUILD_ID_GIVEN
};
enum compression {
    COMPRESS_NONE,
    COMPRESS_ZLIB,
    COMPRESS_ZSTD
};
enum symbolic {
    SYMBOLIC_NONE,
    SYMBOLIC_ALL,
    SYMBOLIC_FUNCTIONS,
    SYMBOLIC_NON_WEAK,
    SYMBOLIC_NON_WEAK_FUNCTIONS
};
enum separation {
    SEPARATE_DEFAULT,
    SEPARATE_NOTHING,
    SEPARATE_CODE,
    SEPARATE_SEGMENTS
};
enum magic {
    MAGIC_PAGED,
    MAGIC_UNPAGED /* -n */,
    MAGIC_WRITABLE /* -N */
};
enum orphan_handling {
    ORPHANS_PLACE,
    ORPHANS_WARN,
    ORPHANS_ERROR,
    ORPHANS_DISCARD
};
enum section_sorting {
    SORT_SECTIONS_NOT,
    SORT_SECTIONS_BY_NAME,
    SORT_SECTIONS_BY_ALIGNMENT
};
enum complaint {
    COMPLAIN_NOT,
    COMPLAIN_WARNING,
    COMPLAIN_ERROR
};

#define DEFAULT_OUTPUT_PATH "a.out"

/* What the driver answers instead of linking. */
enum question {
    QUESTION_NONE,
    QUESTION_HELP,
    QUESTION_REFERENCE,
    QUESTION_MANUAL,
    QUESTION_SPELLINGS,
    QUESTION_VERSION,
    QUESTION_SYSROOT,
    QUESTION_FORMAT
};

/* A uint8_t holds the enum that its comment names, or else an enum choice. */
struct settings {
    /* Inputs. */
    VECTOR(struct link_item) items;
    uint32_t closing_item_count; /* So many of the items stay last, as a C runtime's do. */
    struct input_mode mode;
    VECTOR(struct input_mode) saved_modes;
    string_vector library_folders, rpath_link;
    const char *sysroot;
    bool nostdlib;
    bool reads_environment;
    bool prefers_dynamic; /* The default preference is GNU ld's. */
    const char *default_script;
    bool no_dependent_libraries;

    /* Link-time optimisation. */
    string_vector plugins, plugin_environment, llvm_options;
    VECTOR(struct plugin_option) plugin_options;
    const char *plugin_host;
    bool ignores_fat_ir;

    /* The kind of output. */
    uint8_t output_kind;  /* lnk_output_kind */
    bool has_output_kind; /* It was chosen, so the command line's default does not hold. */
    uint16_t machine;     /* EM_NONE to take that of the first object. */
    const char *output_path;
    const char *output_format; /* "binary", "ihex" or "srec"; NULL for ELF. */
    const char *entry;
    const char *interpreter;
    bool no_interpreter;
    uint8_t self_relocate;

    /* Symbols. */
    string_vector undefined, undefined_patterns, required, wrapped, ignored_undefined;
    uint8_t report_undefined;           /* In objects: -z defs, unresolved-symbols. */
    uint8_t report_undefined_in_shared; /* no-allow-shlib-undefined, unresolved-symbols. */
    bool warn_unresolved;
    bool allow_multiple_definition;
    bool warn_common;
    bool no_fortran_common;
    bool noinhibit_exec;

    /* Dynamic linking. */
    const char *soname, *init, *fini;
    string_vector rpath, filters, auxiliaries, audits, dependency_audits;
    string_vector version_scripts, dynamic_lists, export_lists; /* Paths. */
    string_vector export_patterns, excluded_libraries;
    bool export_dynamic;
    bool dynamic_list_data;
    bool no_undefined_version;
    bool default_symver;
    bool old_dynamic_tags;
    bool bind_now;
    bool pack_relative_relocations;
    bool no_copy_relocations;
    bool warn_text_relocations;
    uint8_t text_relocations; /* Yes under -z notext. */
    uint8_t dynamic_undefined_weak;
    uint8_t symbolic;                        /* enum symbolic */
    uint8_t hash_style;                      /* enum hash_style */
    uint8_t start_stop_visibility;           /* An STV_ value plus one; zero for protected. */
    uint64_t dynamic_flags, dynamic_flags_1; /* DF_ and DF_1_ bits that -z keywords ask for. */
    struct optional spare_dynamic_tags;

    /* Contents. */
    bool gc_sections;
    bool start_stop_gc;
    bool gc_keep_exported;
    uint8_t folding; /* enum folding */
    string_vector keep_unique;
    bool no_relax;
    bool no_relax_global_pointer;
    bool omit_unwind; /* unwind=abort-only */
    uint8_t eh_frame_header;
    uint8_t strip;   /* enum strip_level */
    uint8_t discard; /* enum discard_level */
    const char *retain_symbols_path;
    bool emit_relocations;
    bool dissolves_groups; /* force-group-allocation */
    bool gdb_index;
    uint8_t debug_compression; /* enum compression */
    uint8_t build_id;          /* enum build_id_style */
    struct bytes given_build_id;
    const char *package_metadata;
    uint8_t executable_stack;
    bool warn_executable_stack;
    uint64_t stack_size;
    uint32_t forced_features;  /* Bits of the target's FEATURE_1_AND property: -z ibt, shstk, force-bti. */
    uint32_t needed_isa;       /* -z x86-64-v2 and the like. */
    uint8_t feature_complaint; /* enum complaint: -z cet-report, bti-report. */
    bool guarded_plt;          /* -z ibtplt, pac-plt. */
    bool fix_cortex_a53_843419;

    /* Layout. */
    struct optional image_base, max_page_size, common_page_size;
    VECTOR(struct named_address) section_starts;
    const char *symbol_ordering_path;
    bool no_relro;
    bool no_rosegment;
    bool keep_text_prefixes;
    bool no_check_sections;
    uint8_t separation;      /* enum separation */
    uint8_t magic;           /* enum magic */
    uint8_t orphan_handling; /* enum orphan_handling */
    uint8_t section_sorting; /* enum section_sorting */

    /* Answers. */
    const char *map_path, *why_extract_path, *dependency_path, *graph_path, *size_report_path,
        *time_trace_path; /* "-" answers. */
    string_vector traced_symbols, why_live;
    bool cross_reference;
    bool trace_files;
    bool verbose;
    bool print_gc_sections;
    bool print_icf_sections;
    bool print_memory_usage;
    bool print_stats;

    /* The call. */
    struct optional threads, error_limit;
    bool fatal_warnings;
    bool no_warnings;
    bool no_demangle;
    bool no_fork;
    bool print_version;
    uint8_t question; /* enum question */
    uint8_t color;    /* lnk_color */
};

/* Makes `copy` a snapshot, after which each can change without the other seeing it. */
void copy_settings(struct settings *copy, const struct settings *settings);

/* Turns off what only a final link can do, and keeps the search to static libraries. */
void adapt_settings_to_object(struct worker *worker, struct settings *settings);

/* Gives the running call the settings' thread count, error limit and treatment of warnings. */
void apply_settings_to_call(struct worker *worker, const struct settings *settings);
