library_sources += files(
  'batches.c',
  'compress.c',
  'contents.c',
  'cross_reference.c',
  'emit.c',
  'gdb_index.c',
  'gdb_units.c',
  'headers.c',
  'image.c',
  'link_answers.c',
  'live_answers.c',
  'map.c',
  'outbox.c',
  'size_report.c',
  'static_library.c',
  'symbol_runs.c',
  'timing.c',
  'why_live.c',
)

# The size report's page, as string literals.
foreach part : ['size_page.html', 'size_page.js']
  configure_file(input: part, output: part + '.inc', capture: true,
                 command: [find_program('sed'), '-f', files('quote.sed'), '@INPUT@'])
endforeach
