library_sources += files(
  'builder.c',
  'handles.c',
  'import_library.c',
  'input.c',
  'inspection.c',
  'invocation.c',
  'layout.c',
  'module.c',
  'options.c',
  'output.c',
  'session.c',
  'symtab.c',
)
