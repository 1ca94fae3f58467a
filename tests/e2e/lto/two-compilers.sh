# GCC's IR and LLVM's meet in one link, each compiled by its own plugin.
. "$(dirname "$0")/../lto.sh"

use_lto clang-thin
ir_chain
mv outer.o middle.o
use_lto gcc-slim
ir_chain
expect_error "middle.o: it holds only LLVM's IR, which no plugin claims.*LLVMgold" ir_link -o prog main.o middle.o inner.o
ir_link -o prog main.o middle.o inner.o -Wl,-plugin,"$LLVM_PLUGIN",-plugin-opt=O1,--thinlto-jobs=1
expect_status 42 run ./prog
