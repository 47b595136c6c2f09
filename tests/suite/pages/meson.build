# Page protection: first touch and checked heaps. Only the fallback is tried on every backend.
suite_sources += files('fallback_test.cpp')

if not opencl_dep.found()
  subdir_done()
endif

pages_dep = declare_dependency(
  compile_args: '-DUMEM_SUITE_OPENCL',
  include_directories: include_directories('../..'),
  dependencies: [umem_dep, support_dep, strict_dep],
)
pages_build = ['optimization=0', 'debug=false', 'unity=on', 'unity_size=100']

# The test program looks for the child and the libraries in its own folder.
pages_child = executable(
  'umem-pages-child',
  'child/failures.cpp',
  'child/foreign_faults.cpp',
  'child/library_cases.cpp',
  'child/main.cpp',
  'child/mistakes.cpp',
  dependencies: [pages_dep, dependency('dl')],
  override_options: pages_build,
)
pages_library_code = static_library(
  'pages-library',
  'child/library.cpp',
  dependencies: pages_dep,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: pages_build,
  build_by_default: false,
)
pages_helpers = [pages_child]
foreach copy : ['first', 'second']
  pages_helpers += shared_module(
    'umem-pages-' + copy,
    link_whole: pages_library_code,
    dependencies: pages_dep,
  )
endforeach

pages_suite = executable(
  'umem-test-pages',
  'checked_test.cpp',
  'closed_heap_test.cpp',
  'correct_program_test.cpp',
  'first_touch_test.cpp',
  'lifetime_test.cpp',
  'model_test.cpp',
  'pattern_test.cpp',
  'pending_work_test.cpp',
  'prefault_test.cpp',
  'process_test.cpp',
  'touching_threads_test.cpp',
  dependencies: [pages_dep, catch2_dep],
  override_options: pages_build,
)

test(
  'pages',
  pages_suite,
  env: strict_nvidia_env,
  depends: pages_helpers,
  suite: 'opencl-strict',
  timeout: 600,
)
foreach run, how : {
  'first-touch': ['if-first-touch', '[on-touch]~[strict]'],
  'checked-heaps': ['if-checkable', '~[on-touch]~[strict]'],
}
  test(
    run,
    pages_child,
    args: [how[0], pages_suite, how[1]],
    depends: pages_helpers,
    suite: 'opencl-device',
    timeout: 600,
  )
endforeach
