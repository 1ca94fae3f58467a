// clang-tidy, with all its checks.
#include <clang-tidy/tool/ClangTidyMain.h>

int main(int count, const char **arguments)
{
    return clang::tidy::clangTidyMain(count, arguments);
}
