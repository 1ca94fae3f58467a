/* Runs one API call from start to end. */
#include "base/worker.h"

#include "base/diagnostic.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum {
    DEFAULT_ERROR_LIMIT = 20
};

bool run_guarded(struct worker *worker, call_body *body, void *context)
{
    jmp_buf escape;
    jmp_buf *outer = worker->escape;
    worker->escape = &escape;
    if (setjmp(escape) != 0) {
        worker->escape = outer;
        return false;
    }
    body(worker, context);
    worker->escape = outer;
    return true;
}

lnk_status run_call(struct runtime *runtime, struct region *region, call_body *body, void *context)
{
    /* The two arrays at the end are set up entry by entry as they come into use. */
    struct call call;
    memset(&call, 0, offsetof(struct call, passes));
    call.pass_count = 0;
    call.runtime = runtime;
    runtime->memory_gauge = (struct page_gauge){0};
    call.thread_count = runtime->thread_count;
    call.error_limit = DEFAULT_ERROR_LIMIT;
    region_init(&call.scratch, runtime, REGION_SMALL);
    call.workers[0] = (struct worker){.call = &call, .region = region ? region : &call.scratch};

    run_guarded(&call.workers[0], body, context);
    dismiss_team(&call);
    lnk_status status = deliver_diagnostics(&call);
    if (status == LNK_ERROR_CANCELLED)
        atomic_store(&runtime->cancelled, false);
    if (status != LNK_OK || !call.abandons_memory)
        region_release(&call.scratch);
    return status;
}

void stop(struct worker *worker, lnk_status status)
{
    lnk_status running = LNK_OK;
    atomic_compare_exchange_strong(&worker->call->halt, &running, status);
    longjmp(*worker->escape, 1);
}

void stop_on_error(struct worker *worker)
{
    struct call *call = worker->call;
    if (atomic_load(&call->runtime->cancelled))
        stop(worker, LNK_ERROR_CANCELLED);
    if (atomic_load(&call->error_count) > 0 || atomic_load(&call->halt) != LNK_OK)
        stop(worker, LNK_OK);
}

void begin_pass(struct worker *worker, const char *name)
{
    struct call *call = worker->call;
    struct runtime *runtime = call->runtime;
    if (atomic_load(&runtime->cancelled) ||
        (runtime->progress_handler && !runtime->progress_handler(runtime->progress_payload, name)))
        stop(worker, LNK_ERROR_CANCELLED);
    if (call->times_passes && call->pass_count < PASS_LIMIT)
        call->passes[call->pass_count++] = (struct pass_time){.name = name, .start = clock_nanoseconds()};
}

uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}
