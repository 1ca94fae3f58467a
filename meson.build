project('liblink', 'c',
        version: '1.0.0',
        license: 'MIT',
        meson_version: '>=1.0',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'])

compiler = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wconversion', '-Wshadow', '-Wno-missing-field-initializers',
                      language: 'c')
public_includes = include_directories('include')

subdir('lib')
subdir('pkgconfig')
subdir('tools')
if not meson.is_subproject()
  subdir('examples')
  subdir('tests')
endif

install_headers('include/liblink.h')
