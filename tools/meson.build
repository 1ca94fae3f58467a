# The tools use only the public header, and take the static library so that they start quickly.
tool_dep = declare_dependency(link_with: static_library('common', 'common/faults.c', 'common/printer.c', 'common/teardown.c',
                                                        include_directories: public_includes),
                              dependencies: liblink_tool_dep)

ldlite_dlltool = executable('ldlite-dlltool', 'ldlite-dlltool.c', dependencies: tool_dep, install: true)

# Static, so that a small link does not wait for the dynamic linker. The sanitizers need that one, though.
is_sanitized = get_option('b_sanitize') != 'none'
ldlite = executable('ldlite', 'ldlite.c',
                    dependencies: tool_dep,
                    c_args: is_sanitized ? ['-DCHECKS_FOR_LEAKS'] : ['-fPIC'],
                    link_args: is_sanitized ? [] : ['-static-pie'],
                    install: true)
meson.override_find_program('ldlite', ldlite)
subdir('libexec')
ldlite_inspect = executable('ldlite-inspect', 'ldlite-inspect.c', dependencies: tool_dep, install: true)
ldlite_xmle = executable('ldlite-xmle', 'ldlite-xmle.c', dependencies: tool_dep, install: true)

# With -fPIC it holds no copies of the C library's variables, so they stay together where one module can reach all.
ldlite_run = executable('ldlite-run', 'ldlite-run.c', c_args: '-fPIC', dependencies: tool_dep,
                        install: true)

subdir('manual')
