# The library's own code calls nothing that ends the host, prints, forks or takes over a signal.
. "$(dirname "$0")/../common.sh"

nm --undefined-only --print-file-name "$BUILD/lib/liblink-internal.a" >calls.txt
expect_match ' U pthread_create$' cat calls.txt
expect_no_match ' U (_?exit|abort|__assert_fail|printf|puts|perror|stdout|stderr|fork|system|signal|sigaction)$' cat calls.txt
