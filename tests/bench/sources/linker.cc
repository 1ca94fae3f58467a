// LLD with all its drivers. It acts as ld.lld, whatever its file is called.
#include <lld/Common/Driver.h>
#include <vector>

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(macho)
LLD_HAS_DRIVER(mingw)
LLD_HAS_DRIVER(wasm)

int main(int count, char **arguments)
{
    std::vector<const char *> words(arguments, arguments + count);
    words[0] = "ld.lld";
    return lld::lldMain(words, llvm::outs(), llvm::errs(), LLD_ALL_DRIVERS).retCode;
}
