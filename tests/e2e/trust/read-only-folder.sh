# In a folder that cannot be written, the link fails and the old output stays, though it could be overwritten.
. "$(dirname "$0")/../common.sh"

# Permissions bind root only once it has given up the right to override them.
bound_by_permissions() {
    if ((EUID == 0)); then setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@"; else "$@"; fi
}

compile_start
compile main.c <<<'int main(void) { return 42; }'
mkdir out
echo old >out/prog
chmod a-w out
expect_error 'cannot create out/prog: Permission denied' bound_by_permissions "$LD" -o out/prog start.o main.o
chmod u+w out
expect_output old cat out/prog
expect_output prog ls -A out
