# For tests of many links in one session. `ask REQUEST...` sets ANSWER and HELD; api/linking-server.c lists the
# requests.
# shellcheck shell=bash disable=SC2034

liblink_program server "$ROOT/tests/e2e/api/linking-server.c"
coproc ./server
server=$!

ask() {
    echo "$*" >&"${COPROC[1]}"
    read -r ANSWER HELD <&"${COPROC[0]}"
}

# same_as_cold ARGUMENT...: the session's link gives the bytes of a new process's.
same_as_cold() {
    ask link "$@" -o warm
    expect_equal 'done' "$ANSWER"
    "$LD" "$@" -o cold
    cmp warm cold || fail "a warm link differs from a cold one: $*"
}

# The server fails if it leaks.
stop_server() {
    local input=${COPROC[1]}
    exec {input}>&-
    wait "$server"
}
