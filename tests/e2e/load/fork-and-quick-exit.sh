# A module's handlers for fork and quick_exit run.
. "$(dirname "$0")/../common.sh"

compile main.c -fPIC <<'END'
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static void before(void) { write(1, "before\n", 7); }
static void in_child(void) { write(1, "child\n", 6); }
static void in_parent(void) { wait(NULL); write(1, "parent\n", 7); }
static void leave(void) { write(1, "leave\n", 6); }
int main(void)
{
    pthread_atfork(before, in_parent, in_child);
    at_quick_exit(leave);
    if (fork() == 0)
        _exit(0);
    quick_exit(42);
}
END
expect_status 42 "$LDLITE_RUN" main.o
expect_output $'before\nchild\nparent\nleave' cat stdout.txt
