# libbfd is linked statically: the shared one changes its name with every release.
libbfd = compiler.find_library('bfd', static: true, required: get_option('bfd'))

if libbfd.found()
  bfd_dependencies = [libbfd, compiler.find_library('iberty', static: true)]
  library_dependencies += declare_dependency(link_args: ['-lz', '-lzstd'])
  bfd_sources = files(
    'access.c',
    'archive_writer.c',
    'coff_input.c',
    'coff_reader.c',
    'demangle.c',
    'foreign.c',
    'image.c',
    'line_tables.c',
    'source_line.c',
  )
else
  bfd_dependencies = []
  bfd_sources = []
  library_sources += files('disabled.c')
endif
