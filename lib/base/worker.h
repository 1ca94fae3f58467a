/* Calls and workers: how the library runs, and how it stops.
 *
 * Each API call runs as a `call`. Every thread that takes part has a `worker`, which nearly all functions
 * take first: it allocates, reports, and is the way out. All that a call acquires belongs to a region
 * (memory.h), so a fatal error or a refused allocation jumps straight back to run_call and leaks nothing.
 * No code in between checks for failure. */
#pragma once

#include <liblink.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdnoreturn.h>
#include <time.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    WORKER_LIMIT = 64,
    ERROR_TEXT_SIZE = 1024
};

struct mapped_files {
    struct mapped_file *buckets[256];
    struct mapped_file *address_buckets[256];
    struct mapped_file *oldest, *newest; /* Of those that no link uses, */
    size_t idle_size;                    /* which take this much. */
};

/* See large_pages.h. All zeros is a new one. */
struct page_gauge {
    _Atomic int64_t delay;
    atomic_uint steps_down;
};

/* An owner of memory and other resources, all released together. */
struct region {
    struct runtime *runtime;
    struct block *blocks;
    struct gap *gaps; /* What has been given back. */
    struct cleanup *cleanups;
    size_t next_block_size;
};

/* What the host has given one session. */
struct runtime {
    lnk_allocate_function *allocate;
    lnk_release_function *release;
    void *allocator_payload;
    lnk_executor *executor;
    void *executor_payload;
    lnk_diagnostic_handler *diagnostic_handler;
    void *diagnostic_payload;
    lnk_progress_handler *progress_handler;
    void *progress_payload;
    lnk_file_provider *file_provider;
    void *file_payload;
    unsigned thread_count; /* Zero for one a processor. */
    atomic_bool cancelled;
    bool copies_inputs;
    uint64_t link_count;     /* Of those that have got as far as opening their inputs. */
    void *old_output;        /* See old_output.h. */
    struct lexicon *lexicon; /* See synth/lexicon.h. */
    struct region lexicon_region;
    uint64_t lexicon_edition;
    bool isolates_allocations;      /* For tests: each gets a block of its own from the host. */
    struct page_gauge memory_gauge; /* During this call. */
    struct block *spare_blocks;     /* Released by one link and kept for the next. */
    struct mapped_files mapped_files;
    pthread_mutex_t memory_lock; /* For those two and for regions; far from what every loop reads. */
    size_t cache_limit;          /* For each thing that is kept between links. */
    char error[ERROR_TEXT_SIZE];
};

struct worker {
    _Alignas(64) struct call *call;
    struct region *region; /* Owns what this worker allocates. */
    char *next, *end;      /* The rest of this worker's slice of the region. */
    unsigned index;        /* Below WORKER_LIMIT, and zero for the calling thread. */
    size_t taken;          /* From regions, during this call. */
    void *room;            /* See borrow_room. */
    size_t room_size;
    uint64_t order; /* Sorts the diagnostics of the item in hand. */
    jmp_buf *escape;
};

/* When a pass started and how long its threads had work, in nanoseconds. */
struct pass_time {
    const char *name;
    uint64_t start;
    uint64_t parallel;
};

enum {
    PASS_LIMIT = 96
};

struct call {
    struct runtime *runtime;
    struct region scratch; /* Released when the call ends. */
    unsigned thread_count;
    uint32_t error_limit; /* Zero for none. */
    bool fatal_warnings;
    bool quiet_warnings;
    bool times_passes;
    bool abandons_memory; /* The process is about to exit, so the scratch region is left as it is. */
    _Atomic(struct finding *) findings;
    atomic_uint error_count;
    _Atomic lnk_status halt;         /* Why a worker gave up, if one did. */
    _Atomic uint64_t free_expansion; /* How much of it compressed sections have used. */
    atomic_uint small_file_count;    /* Of those that it has asked the session to keep. */
    uint32_t step;                   /* Counts parallel loops and the serial stretches between them. */
    struct team *team;
    struct pass_time passes[PASS_LIMIT];
    unsigned pass_count;
    struct worker workers[WORKER_LIMIT];
};

typedef void call_body(struct worker *worker, void *context);

/* Runs `body` as one API call, allocating from `region`, or from the call's scratch region if that is NULL.
 * Delivers the diagnostics, and returns the code of the first error. */
lnk_status run_call(struct runtime *runtime, struct region *region, call_body *body, void *context);

/* Runs `body`, and returns false instead of leaving if it stops. For code that must unlock something, or
 * that a foreign library calls back; the caller then goes on to stop(). */
bool run_guarded(struct worker *worker, call_body *body, void *context);

/* Leaves the call. The reason has been reported, or else it is `status`. */
noreturn void stop(struct worker *worker, lnk_status status);

/* Leaves the call if an error has been reported or the host has cancelled. */
void stop_on_error(struct worker *worker);

/* Marks the start of a pass, for the progress handler and the time trace. `name` is a literal. */
void begin_pass(struct worker *worker, const char *name);

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t read_clock(clockid_t clock);

static inline uint64_t clock_nanoseconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}
