# The structures that threads share without a lock, on their own. With no driver and little of the
# library, the program is quick to build under TSan.
test(
  'lock-free',
  executable(
    'umem-test-lock-free',
    'counting_test.cpp',
    'fault_test.cpp',
    'hint_cache_test.cpp',
    'lookup_test.cpp',
    'pool_test.cpp',
    'slots_test.cpp',
    'stale_free_test.cpp',
    include_directories: include_directories('..'),
    dependencies: [umem_dep, catch2_dep],
    override_options: ['optimization=1', 'unity=on', 'unity_size=100'],
  ),
  suite: ['opencl-strict', 'level_zero-strict', 'hip-strict'],
  timeout: 300,
)
