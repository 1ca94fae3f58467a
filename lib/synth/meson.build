library_sources += files(
  'copies.c',
  'dynamic.c',
  'dynamic_symbols.c',
  'fixups.c',
  'frames.c',
  'merge.c',
  'notes.c',
  'section_names.c',
  'slots.c',
  'split.c',
  'symbols.c',
  'versions.c',
)
