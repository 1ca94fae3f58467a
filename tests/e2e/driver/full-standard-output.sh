# Every tool fails if what it prints is lost.
. "$(dirname "$0")/../common.sh"

help_to_full_disk() { "$BUILD/tools/$1" --help >/dev/full; }
for tool in ldlite ldlite-{dlltool,inspect,run,xmle}; do
    expect_error 'cannot write to standard output' help_to_full_disk "$tool"
done
