# Runs the snippets of the README and docs/. A snippet's name follows the language on its opening fence.
# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# snippet NAME: prints it.
snippet() {
    awk -v name="$1" '/^```/ { inside = $2 == name; found += inside; next } inside; END { exit found != 1 }' \
        "$ROOT/README.md" "$ROOT"/docs/*.md
}

# run_snippet NAME [PATTERN]: runs its lines, or those that match.
run_snippet() {
    local lines
    lines=$(snippet "$1" | grep -E -e "${2-}")
    bash -euo pipefail <<<"${lines// && /$'\n'}"
}

# Gives the snippets what a user has after installing this build: the tools, pkg-config's file and DIR.
install_for_snippets() {
    DESTDIR=$SCRATCH/staged meson install -C "$BUILD" --no-rebuild --quiet
    local description
    description=$(find "$SCRATCH/staged" -name liblink.pc)
    sed -i "s|^prefix=|&$SCRATCH/staged|" "$description"
    DIR=$(dirname "$(find "$SCRATCH/staged" -name ld)")
    export DIR PKG_CONFIG_PATH=${description%/*} LD_LIBRARY_PATH=${description%/*/*}

    mkdir compilers
    ln -s "$(command -v "${CLANG[0]}")" compilers/clang
    printf '#!/bin/sh\nexec gcc %s "$@"\n' "$(sanitizer_flags)" >compilers/cc
    chmod +x compilers/cc
    PATH=$SCRATCH/compilers:$(dirname "$(find "$SCRATCH/staged" -name ldlite-run)"):$PATH
}

write_hello() {
    echo 'int puts(const char *); int main(void) { puts("hello"); }' >hello.c
}
