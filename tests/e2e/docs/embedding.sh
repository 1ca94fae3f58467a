# The snippets of C link, ask, build, load and optimise as their pages say.
. "$(dirname "$0")/snippets.bash"

install_for_snippets
write_hello

# host <STATEMENTS: makes them a program, which has the object on its standard input in `bytes`.
host() {
    cat >host.c <<END
#include <liblink.h>
#include <stdio.h>
char bytes[1 << 16];
size_t size;
int main(void) { size = fread(bytes, 1, sizeof bytes, stdin); $(cat)
}
END
    run_snippet build-host
}

snippet ask >ask.c
snippet bytes-to-program | sed '/^lnk_symtab_resolve/r ask.c' | host
gcc -c hello.c
expect_output 'puts comes from ioputs.o' ./host <hello.o
expect_output hello ./a.out

rm a.out
snippet plugin >plugin.c
snippet bytes-to-program | sed '/^lnk_symtab_new/r plugin.c' | host
clang -flto=thin -c hello.c
./host <hello.o
expect_output hello ./a.out

host <<END
lnk_session *session;
lnk_session_new(&session);
$(snippet build-object)
$(snippet load-object)
lnk_input_free(object);
lnk_session_free(session);
END
expect_output 42 ./host </dev/null
