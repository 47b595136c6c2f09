suite_sources += files(
  'bad_input_test.cpp',
  'caching_test.cpp',
  'deferred_release_test.cpp',
  'find_test.cpp',
  'limits_test.cpp',
  'model_test.cpp',
  'queue_ordered_test.cpp',
  'sizes_test.cpp',
  'stats_test.cpp',
  'teardown_test.cpp',
  'threads_test.cpp',
)

quick_build = ['optimization=0', 'debug=false']

# One object, linked into two libraries.
first_library = shared_module(
  'umem-pool-first',
  'library.cpp',
  dependencies: [umem_dep, support_dep],
  # GCC's unique symbols, which the standard library has, would keep it from ever being unloaded.
  cpp_args: cpp.get_supported_arguments('-fno-gnu-unique'),
  gnu_symbol_visibility: 'inlineshidden',
  override_options: quick_build,
)
second_library = shared_module(
  'umem-pool-second',
  objects: first_library.extract_objects('library.cpp'),
  dependencies: [umem_dep, support_dep],
)

child = executable(
  'umem-pool-child',
  'child.cpp',
  dependencies: [umem_dep, support_dep, strict_dep, dependency('dl')],
  override_options: quick_build,
)

foreach mode : [
  ['work-running'],
  ['handles-never-dropped'],
  ['static-handles'],
  ['driver-gone'],
  ['thread-running'],
  ['task-holds-last-handle'],
  ['two-libraries', first_library, second_library],
]
  test('process-' + mode[0], child, args: mode)
  test('process-' + mode[0] + '-strict', child, args: mode, env: strict_env, suite: 'strict')
endforeach
