# Only the build that `tools/dev fuzz` configures can link these. The others describe them to clang-tidy.
has_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

foreach name : ['implib', 'inspect', 'link']
  executable('fuzz-' + name, name + '.c', 'harness.c', 'mutator.c',
             dependencies: liblink_internal_dep,
             link_args: ['-Wl,--wrap=open64,--wrap=socketpair', '-fsanitize=fuzzer'],
             build_by_default: has_libfuzzer)
endforeach

wrapping = []
foreach name : ['open64', 'read', 'mmap64', 'mprotect', 'fallocate64', 'pwrite64', 'write', 'linkat',
                'rename', 'memfd_create', 'pthread_create']
  wrapping += '-Wl,--wrap=' + name
endforeach
executable('fail-each', 'fail_each.c', dependencies: liblink_internal_dep, link_args: wrapping)
