# Every file and symbol can be described after LTO, even a member that was wanted by IR that is now gone.
. "$(dirname "$0")/../lto.sh"

liblink_program describe-link "$TEST_FOLDER/describe-link.c"
compile_start
compile first.c <<<'int first(void) { return 40; }'
compile second.c <<<'int second(void) { return 2; }'
compile third.c <<<'int third(void) { return 0; }'
shared_library caller <<<'int third(void); int caller(void) { return third(); }'
use_lto clang-full
ir main.c <<<'int first(void), middle(void), caller(void); int main(void) { return first() + middle() + caller(); }'
ir middle.c <<<'int second(void); int middle(void) { return second(); }'
"$IR_AR" rcs libmixed.a middle.o first.o second.o third.o

./describe-link plugin="$LLVM_PLUGIN" start.o main.o libcaller.so libcaller.so libmixed.a >answers.txt
expect_output 'file start.o - for - by -
file lto.1.o - for - by -
file libcaller.so - for - by -
file libmixed.a first.o for first by main.o
file libmixed.a second.o for second by libmixed.a(middle.o)
file libmixed.a third.o for third by libcaller.so' grep '^file' answers.txt
expect_match '^symbol main in lto\.1\.o' cat answers.txt
expect_match '^symbol second in libmixed\.a second\.o' cat answers.txt
expect_match '^live second' cat answers.txt
