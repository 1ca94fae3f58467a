# Each folder adds its sources, and the libraries that only it needs.
library_sources = []
library_dependencies = [dependency('threads')]
# xxHash is inlined, so it is no dependency of those who use liblink.pc.
compiler.has_header('xxhash.h', required: true)
library_arguments = ['-DLIBLINK_VERSION="@0@"'.format(meson.project_version()),
                     '-DLIBLINK_LIBEXEC="@0@"'.format(get_option('prefix') / get_option('libexecdir') / 'liblink')]
if host_machine.cpu_family() == 'x86_64'
  library_arguments += ['-mpopcnt', '-mprfchw']
endif

if host_machine.cpu_family() == 'riscv64'
  library_dependencies += compiler.find_library('atomic')
endif

foreach folder : ['base', 'format', 'bfd', 'script', 'input', 'model', 'resolve', 'reloc', 'arch', 'synth',
                  'layout', 'emit', 'load', 'xmle', 'implib', 'driver', 'api']
  subdir(folder)
endforeach

internal_includes = [public_includes, include_directories('.')]
version_script = meson.current_source_dir() / 'liblink.map'

objects_settings = {
  'sources': library_sources + bfd_sources,
  'include_directories': internal_includes,
  'dependencies': library_dependencies + bfd_dependencies,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
}

# The objects as they are, for the tools and the tests. Only the two libraries below are installed.
internal_library = static_library('link-internal', c_args: library_arguments, kwargs: objects_settings)

shared_liblink = shared_library('link',
                                objects: internal_library.extract_all_objects(recursive: false),
                                dependencies: library_dependencies + bfd_dependencies,
                                link_args: ['-Wl,--version-script=' + version_script, '-Wl,--exclude-libs,ALL'],
                                link_depends: version_script,
                                version: meson.project_version(),
                                install: true)

# liblink.a is made by renaming symbols, which cannot be done to a compiler's IR.
machine_code = internal_library
if get_option('b_lto') or ' '.join(get_option('c_args')).contains('-flto')
  machine_code = static_library('link-no-lto', c_args: library_arguments + ['-fno-lto'], kwargs: objects_settings)
endif
members = [machine_code.extract_objects(library_sources)]

# It has a copy of libbfd to itself: one member holds lib/bfd and all that this needs of the two archives.
if libbfd.found()
  search_flags = []
  foreach flag : get_option('c_link_args')
    search_flags += flag.startswith('-L') or flag.startswith('-B') or flag.startswith('--sysroot=') ? [flag] : []
  endforeach
  members += custom_target(input: machine_code.extract_objects(bfd_sources), output: 'with_libbfd.o',
                           command: [compiler.cmd_array(), '-r', '-nostdlib', search_flags, '-o', '@OUTPUT@',
                                     '@INPUT@', '-l:libbfd.a', '-l:libiberty.a'])
endif

binutils = []
foreach name : ['ar', 'nm', 'objcopy']
  binutils += run_command(compiler.cmd_array(), '-print-prog-name=' + name, check: true).stdout().strip()
endforeach
static_liblink = custom_target(input: members, output: 'liblink.a',
                               command: [find_program('seal-archive'), binutils, '@OUTPUT@', '@INPUT@'],
                               install: true, install_dir: get_option('libdir'), install_tag: 'devel')

liblink_dep = declare_dependency(include_directories: public_includes, link_with: shared_liblink)
liblink_static_dep = declare_dependency(include_directories: public_includes, link_with: static_liblink,
                                        dependencies: library_dependencies)
liblink_tool_dep = declare_dependency(include_directories: public_includes, link_with: internal_library)
liblink_internal_dep = declare_dependency(include_directories: internal_includes,
                                          compile_args: library_arguments, link_with: internal_library)
meson.override_dependency('liblink', liblink_dep, static: false)
meson.override_dependency('liblink', liblink_static_dep, static: true)
