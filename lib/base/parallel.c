/* The threads of one call, and how they share out a loop. */
#include "base/parallel.h"

#include "base/memory.h"

#include <sched.h>
#include <signal.h>

/* Times are in nanoseconds. */
enum {
    COST_TO_START_THREADS = 150000,
    COST_TO_SHARE_LOOP = 8000,
    COST_OF_BATCH = 4000,
    SPIN_TIME = 300000, /* The gap between two loops is usually shorter than a sleep and a wake-up. */
    LOCK_SPIN_TIME = 1000000,
    STACK_SIZE = 2 << 20,
    CLEARED_PIECE = 32 << 10,
};

/* Each worker starts on its own stretch of a loop, and then takes half of what another has left. So it meets
 * much the same files in loop after loop, and finds their data in its own cache. */
struct stretch {
    _Alignas(64) _Atomic uint64_t range; /* The end, above the next index. */
};

struct loop {
    struct call *call;
    loop_body *body;
    void *context;
    uint32_t batch, stretch_count;
    struct stretch *stretches;
    atomic_uint next_worker; /* For the host's executor, whose threads have no index of their own. */
    atomic_bool has_failed;
};

struct team {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic(struct loop *) loop;
    atomic_uint generation; /* Rises for each loop, and for dismissal. */
    atomic_uint busy_count; /* Threads that may be looking at `loop`. */
    atomic_uint sleeper_count;
    atomic_bool is_dismissed;
    void (*chore)(void *payload); /* For the first thread, before any loop. */
    void *chore_payload;
    unsigned thread_count;
    pthread_t threads[WORKER_LIMIT];
};

/* One thread's progress through a loop, which survives the failure of an item. */
struct share {
    struct loop *loop;
    uint32_t index, end;
};

static uint64_t make_range(uint64_t first, uint64_t end)
{
    return end << 32 | first;
}

static bool take_batch(struct share *share, struct stretch *own)
{
    for (uint64_t range = LOAD(own->range); (uint32_t)range < range >> 32;) {
        uint32_t first = (uint32_t)range,
                 end = (uint32_t)min_u64((uint64_t)first + share->loop->batch, range >> 32);
        if (atomic_compare_exchange_weak(&own->range, &range, make_range(end, range >> 32))) {
            *share = (struct share){share->loop, first, end};
            return true;
        }
    }
    return false;
}

static bool take_from_others(const struct loop *loop, unsigned own)
{
    for (unsigned step = 1; step < loop->stretch_count; step++) {
        struct stretch *other = &loop->stretches[(own + step) % loop->stretch_count];
        for (uint64_t range = LOAD(other->range); (uint32_t)range < range >> 32;) {
            uint64_t middle = ((uint32_t)range + (range >> 32)) / 2;
            if (atomic_compare_exchange_weak(&other->range, &range, make_range((uint32_t)range, middle))) {
                atomic_store(&loop->stretches[own].range, make_range(middle, range >> 32));
                return true;
            }
        }
    }
    return false;
}

static void run_items(struct worker *worker, void *context)
{
    struct share *share = context;
    struct loop *loop = share->loop;
    struct call *call = loop->call;
    for (;;) {
        while (share->index == share->end)
            if (LOAD(call->halt) != LNK_OK || LOAD(call->runtime->cancelled) ||
                !(take_batch(share, &loop->stretches[worker->index]) ||
                  take_from_others(loop, worker->index)))
                return;
        uint32_t index = share->index++;
        worker->order = (uint64_t)call->step << 32 | index;
        loop->body(worker, loop->context, index);
    }
}

static void take_share(struct worker *worker, struct loop *loop)
{
    struct share share = {.loop = loop};
    while (!run_guarded(worker, run_items, &share))
        atomic_store(&loop->has_failed, true);
}

static void relax_processor(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* Waits, first awake and then asleep, until `value` is `awaited` or, if `until_equal` is false, is not. */
static void await(struct team *team, atomic_uint *value, unsigned awaited, bool until_equal)
{
    uint64_t deadline = clock_nanoseconds() + SPIN_TIME;
    for (unsigned spin = 1; spin % 64 != 0 || clock_nanoseconds() < deadline; spin++) {
        if ((atomic_load(value) == awaited) == until_equal)
            return;
        relax_processor();
    }
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(&team->sleeper_count, 1);
    while ((atomic_load(value) == awaited) != until_equal)
        pthread_cond_wait(&team->changed, &team->lock);
    atomic_fetch_sub(&team->sleeper_count, 1);
    pthread_mutex_unlock(&team->lock);
}

void lock_eagerly(pthread_mutex_t *mutex)
{
    for (uint64_t deadline = clock_nanoseconds() + LOCK_SPIN_TIME; clock_nanoseconds() < deadline;) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
        for (unsigned spin = 0; spin < 16; spin++)
            relax_processor();
    }
    pthread_mutex_lock(mutex);
}

static void announce(struct team *team)
{
    if (atomic_load(&team->sleeper_count) == 0)
        return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument)
{
    struct worker *worker = argument;
    struct team *team = worker->call->team;
    if (worker->index == 1 && team->chore)
        team->chore(team->chore_payload);
    for (unsigned seen = 0;;) {
        await(team, &team->generation, seen, false);
        seen = atomic_load(&team->generation);
        if (atomic_load(&team->is_dismissed))
            return NULL;
        atomic_fetch_add(&team->busy_count, 1);
        struct loop *loop = atomic_load(&team->loop);
        if (loop)
            take_share(worker, loop);
        if (atomic_fetch_sub(&team->busy_count, 1) == 1)
            announce(team);
    }
}

/* A thread that cannot be started is done without. Signals are for the host's threads, so ours block all
 * but those that their own faults raise. */
static void start_threads(struct call *call)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    struct team *team = call->team;
    while (team->thread_count + 1 < call->thread_count &&
           pthread_create(&team->threads[team->thread_count], &attributes, serve,
                          &call->workers[team->thread_count + 1]) == 0)
        team->thread_count++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void form_team(struct worker *worker, void (*chore)(void *payload), void *payload)
{
    struct call *call = worker->call;
    struct team *team = region_try_allocate(&call->scratch, sizeof *team);
    if (!team)
        stop(worker, LNK_ERROR_MEMORY);
    *team = (struct team){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .chore = chore,
                          .chore_payload = payload};
    call->team = team;
    for (unsigned index = 1; index < call->thread_count; index++)
        call->workers[index] = (struct worker){.call = call, .index = index};
    if (!call->runtime->executor)
        start_threads(call);
}

bool has_threads(const struct worker *worker)
{
    return worker->call->team && worker->call->team->thread_count > 0;
}

void run_aside(struct worker *worker, void (*chore)(void *payload), void *payload)
{
    bool forms_team = !worker->call->team && worker_count(worker) > 1;
    if (forms_team)
        form_team(worker, chore, payload);
    if (!forms_team || !has_threads(worker))
        chore(payload);
}

void release_threads(struct call *call)
{
    struct team *team = call->team;
    if (!team || atomic_exchange(&team->is_dismissed, true))
        return;
    atomic_fetch_add(&team->generation, 1);
    announce(team);
}

void dismiss_team(struct call *call)
{
    struct team *team = call->team;
    if (!team)
        return;
    release_threads(call);
    for (unsigned index = 0; index < team->thread_count; index++)
        pthread_join(team->threads[index], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    call->team = NULL;
}

unsigned worker_count(struct worker *worker)
{
    struct call *call = worker->call;
    if (call->thread_count == 0) {
        cpu_set_t allowed;
        call->thread_count =
            sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
    }
    call->thread_count = (unsigned)min_u64(call->thread_count, WORKER_LIMIT);
    return call->thread_count;
}

static void run_host_task(void *argument)
{
    struct loop *loop = argument;
    take_share(&loop->call->workers[atomic_fetch_add(&loop->next_worker, 1)], loop);
}

static void share_loop(struct worker *worker, struct loop *loop)
{
    struct call *call = worker->call;
    if (!call->team)
        form_team(worker, NULL, NULL);
    for (unsigned index = 1; index < call->thread_count; index++)
        if (call->workers[index].region != worker->region)
            switch_region(&call->workers[index], worker->region);
    struct runtime *runtime = call->runtime;
    if (runtime->executor) {
        runtime->executor(runtime->executor_payload, run_host_task, loop, call->thread_count);
        return;
    }
    struct team *team = call->team;
    atomic_store(&team->loop, loop);
    atomic_fetch_add(&team->generation, 1);
    announce(team);
    take_share(worker, loop);
    /* A thread that has not yet woken is not waited for: it will find no loop. */
    atomic_store(&team->loop, NULL);
    await(team, &team->busy_count, 0, true);
}

void parallel_for(struct worker *worker, uint32_t count, uint64_t cost, loop_body *body, void *context)
{
    struct call *call = worker->call;
    struct stretch stretches[WORKER_LIMIT];
    bool is_shared = count > 1 && cost >= (call->team ? COST_TO_SHARE_LOOP : COST_TO_START_THREADS) &&
                     worker_count(worker) > 1;
    struct loop loop = {call, body, context, .stretch_count = is_shared ? call->thread_count : 1, stretches};
    for (uint64_t index = 0; index < loop.stretch_count; index++)
        atomic_init(&stretches[index].range,
                    make_range(count * index / loop.stretch_count, count * (index + 1) / loop.stretch_count));
    loop.batch = (uint32_t)min_u64((uint64_t)count * COST_OF_BATCH / (cost + 1), count / 16) + 1;
    call->step++;
    uint64_t start = call->pass_count > 0 ? clock_nanoseconds() : 0;
    if (is_shared)
        share_loop(worker, &loop);
    else
        take_share(worker, &loop);
    if (call->pass_count > 0 && count > 1)
        call->passes[call->pass_count - 1].parallel += clock_nanoseconds() - start;
    worker->order = (uint64_t)++call->step << 32;
    if (LOAD(call->runtime->cancelled))
        stop(worker, LNK_ERROR_CANCELLED);
    if (atomic_load(&loop.has_failed))
        stop(worker, LNK_OK);
}

id_vector join_lists(struct worker *worker, struct id_lists *lists)
{
    id_vector joined = {0};
    for (unsigned index = 0; index < worker_count(worker); index++) {
        APPEND(worker, &joined, &lists->of[index].ids);
        lists->of[index].ids.count = 0;
    }
    return joined;
}

struct new_array {
    char *start;
    size_t dirty_size, used_size;
    size_t first_page; /* The offset of the first huge page that may be missing. */
};

static void clear_piece(struct worker *worker, void *context, uint32_t piece)
{
    (void)worker;
    const struct new_array *array = context;
    size_t offset = (size_t)piece * CLEARED_PIECE;
    memset(array->start + offset, 0, min_u64(CLEARED_PIECE, array->dirty_size - offset));
}

static void populate_page(struct worker *worker, void *context, uint32_t page)
{
    const struct new_array *array = context;
    size_t offset = array->first_page + (size_t)page * HUGE_PAGE;
    populate_memory(worker->region, array->start + offset, min_u64(HUGE_PAGE, array->used_size - offset));
}

void *allocate_shared(struct worker *worker, size_t count, size_t used, size_t item_size)
{
    struct new_array array = {.used_size = used * item_size};
    array.start = allocate_partly_cleared(worker, count, item_size, &array.dirty_size);
    if (array.dirty_size > 0)
        parallel_for(worker, (uint32_t)((array.dirty_size - 1) / CLEARED_PIECE + 1), array.dirty_size / 8,
                     clear_piece, &array);
    /* The page that the new memory starts in is shared with what came before, so it is there already. */
    array.first_page =
        align_up((uintptr_t)array.start + array.dirty_size + 1, HUGE_PAGE) - (uintptr_t)array.start;
    if (array.used_size >= HUGE_PAGE / 2 && array.first_page < array.used_size) {
        size_t page_count = (array.used_size - array.first_page - 1) / HUGE_PAGE + 1;
        parallel_for(worker, (uint32_t)page_count, (uint64_t)page_count * COST_TO_START_THREADS,
                     populate_page, &array);
    }
    return array.start;
}
