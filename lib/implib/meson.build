library_sources += files(
  'coff_writer.c',
  'def_file.c',
  'def_lexer.c',
  'dll_graph.c',
  'exports.c',
  'identify.c',
  'import_library.c',
  'members.c',
)
