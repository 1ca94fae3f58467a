# An input that is cut short during a link is an error in ldlite. One that is deleted or replaced does no harm,
# and no change harms a host that copies inputs.
. "$(dirname "$0")/../common.sh"

compile_start
compile main.c <<<'char data[1 << 20] = {42}; int main(void) { return data[0]; }'
"$LD" -o prog start.o main.o

# A version script is read after the objects, so a pipe in its place holds the link there.
mkfifo pause
# during 'SHELL COMMAND' LINKER
during() {
    cp main.o changing.o
    (exec 3>pause && eval "$1" && echo '{ *; };' >&3) &
    rm -f new
    "$2" -o "${OUTPUT:-new}" start.o changing.o --version-script=pause
}
cut='truncate -s 0 changing.o'
OUTPUT=prog expect_error '^ldlite: error: .*/changing.o was cut short' during "$cut" "$LD"
expect_status 42 run ./prog
expect_no_match liblink ls -A

for change in 'rm changing.o' 'cp start.o other.o && mv other.o changing.o'; do
    during "$change" "$LD"
    expect_status 42 run ./new
done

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
for change in "$cut" 'shred changing.o'; do
    during "$change" ./host
    expect_status 42 run ./new
done
