# A session remembers the names, indexes and strings of large inputs. It forgets them when a file changes, even
# in place and with its size and date unchanged.
. "$(dirname "$0")/../common.sh"

liblink_program relink "$ROOT/examples/relink_loop.c"

# Each version of a part has other names and other cuts between its strings, in a file of the same size.
part() {
    local name=$1 version=$2 at
    {
        echo "char ${name}_bulk[60000] = {1}; int ${name}_only_$version = $version; const char *${name}[] = {"
        for at in {10..69}; do
            if (((at + version) % 2)); then echo "\"$version: shorter $at\","; else echo "\"$version: the longer $at\","; fi
        done
        echo '};'
    } | compile "$name.c" -O1
}
for version in 1 2 3; do
    part loose $version && mv loose.o loose.$version
    part member $version && ar rcD member.$version member.o
done
[[ $(stat -c %s loose.[123] | uniq | wc -l) == 1 && $(stat -c %s member.[123] | uniq | wc -l) == 1 ]] ||
    fail 'the versions differ in size'
compile main.c <<'C'
#include <stdio.h>
extern const char *loose[], *member[];
int main(void) { printf("%c%c\n", *loose[59], *member[59]); }
C

declare -A now
install_version() {
    dd if="$1.$2" of="$1.in" conv=notrunc status=none
    touch -d @1 "$1.in"
    now[$1]=$2
}
install_version loose 1
install_version member 1
coproc ./relink warm main.o loose.in member.in
RANDOM=11
names=(loose member)
for round in {1..40}; do
    read -r answer <&"${COPROC[0]}"
    expect_match '^linked in' echo "$answer"
    expect_output "${now[loose]}${now[member]}" ./warm
    ./relink cold main.o loose.in member.in </dev/null >/dev/null
    cmp warm cold || fail "round $round differs from a cold link"
    ((RANDOM % 3 == 0)) || install_version "${names[RANDOM % 2]}" $((RANDOM % 3 + 1))
    ((RANDOM % 2)) || sleep 0.03 # Only a file that has stood for a moment is remembered.
    ((round == 40)) || echo >&"${COPROC[1]}"
done
