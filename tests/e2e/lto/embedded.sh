# A host links IR from memory several times, and is left with no child and no open file.
. "$(dirname "$0")/../lto.sh"

cat >host.c <<'END'
#include <errno.h>
#include <liblink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define CHECK(test) ((test) ? 0 : (printf("%s: %s\n", #test, lnk_session_error(session)), exit(1), 0))
int main(int count, char **values)
{
    static char bytes[1 << 16];
    lnk_session *session = NULL;
    int first_free = dup(0);
    close(first_free);
    CHECK(!lnk_session_new(&session));
    for (int turn = 0; turn < 2; turn++) {
        lnk_symtab *symtab; lnk_input *input; lnk_layout *layout; lnk_output *output;
        CHECK(!lnk_symtab_new(&symtab, session));
        for (int index = 1; index < count; index++) {
            if (strchr(values[index], '=')) {
                CHECK(!lnk_symtab_set_option(symtab, values[index], NULL));
                continue;
            }
            FILE *file = fopen(values[index], "r");
            CHECK(!lnk_input_from_copy(&input, session, "same-name", bytes, fread(bytes, 1, sizeof bytes, file)));
            fclose(file);
            CHECK(!lnk_symtab_add_input(symtab, input));
            lnk_input_free(input);
        }
        CHECK(!lnk_symtab_resolve(symtab) && !lnk_layout_new(&layout, symtab) && !lnk_output_new(&output, layout));
        CHECK(!lnk_output_write_file(output, turn ? "second" : "first"));
        lnk_output_free(output); lnk_layout_free(layout); lnk_symtab_free(symtab);
    }
    CHECK(wait(NULL) < 0 && errno == ECHILD);
    CHECK(dup(0) == first_free);
    lnk_session_free(session);
}
END
liblink_program host host.c
compile_start
for kind in gcc-slim clang-thin; do
    use_lto $kind
    ir main.c <<<'int half(void); int main(void) { return 2 * half(); }'
    ir half.c <<<'int half(void) { return 21; }'
    "$IR_AR" rcs libhalf.a half.o
    options=(plugin="$LLVM_PLUGIN" plugin-opt=thinlto)
    [[ $kind != gcc-slim ]] || options=(plugin="$GCC_PLUGIN" plugin-opt="$("$CC" -print-prog-name=lto-wrapper)"
        plugin-opt=-fresolution=resolution.txt plugin-env=COLLECT_GCC="$CC" plugin-env=COLLECT_GCC_OPTIONS="'-O2'"
        plugin-env=PATH="$PATH")
    ./host "${options[@]}" start.o main.o libhalf.a
    cmp first second
    expect_status 42 run ./first
    expect_no_match half disassemble first main
done
