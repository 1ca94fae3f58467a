# An input that is cut short during a link is an error in ldlite, and harmless to a host that copies inputs.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'char data[1 << 20] = {42}; int main(void) { return data[0]; }'
"$LD" -o prog start.o main.o

# A version script is read after the objects, so a pipe in its place holds the link there.
mkfifo pause
cut_during() {
    cp main.o changing.o
    (exec 3>pause && truncate -s 0 changing.o && echo '{ *; };' >&3) &
    "$@" -o prog start.o changing.o --version-script=pause
}
expect_error '^ldlite: error: .*/changing.o was cut short' cut_during "$LD"
expect_status 42 run ./prog
expect_no_match liblink ls -A

cat >host.c <<'END'
#include <liblink.h>
int main(int count, char **values)
{
    lnk_session *session;
    lnk_session_new(&session);
    lnk_session_set_copy_inputs(session, true);
    lnk_status status = lnk_session_link(session, count - 1, (const char **)values + 1);
    lnk_session_free(session);
    return status;
}
END
liblink_program host host.c
rm prog
cut_during ./host
expect_status 42 run ./prog
