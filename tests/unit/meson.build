# Each name is a Check program, test_NAME.c, which may use the library's internal headers.
unit_tests = [
  'api',
  'base',
  'bfd',
  'concurrency',
  'control',
  'crowds',
  'driver',
  'implib',
  'load',
  'warm',
  'xmle',
]

foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [check, liblink_internal_dep]))
endforeach
