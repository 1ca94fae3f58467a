// Perl, which runs what its arguments say.
#include <EXTERN.h>
#include <perl.h>

static PerlInterpreter *my_perl; // Perl's macros want this name.

int main(int count, char **arguments, char **environment)
{
    PERL_SYS_INIT3(&count, &arguments, &environment);
    my_perl = perl_alloc();
    perl_construct(my_perl);
    if (perl_parse(my_perl, nullptr, count, arguments, nullptr) == 0)
        perl_run(my_perl);
    return perl_destruct(my_perl);
}
