library_sources += files(
  'diagnostic.c',
  'file.c',
  'graph.c',
  'large_pages.c',
  'mapped_files.c',
  'memory.c',
  'name_map.c',
  'name_sort.c',
  'notebook.c',
  'old_output.c',
  'output_file.c',
  'parallel.c',
  'sort.c',
  'text.c',
  'worker.c',
)

if host_machine.cpu_family() == 'x86_64'
  library_sources += files('hash_avx2.c')
endif
