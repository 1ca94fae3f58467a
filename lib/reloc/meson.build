library_sources += files(
  'digest.c',
  'faults.c',
  'undefined.c',
)
