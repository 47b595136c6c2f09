hip_suite_sources = files(
  'caller_state_test.cpp',
  'capture_safety_test.cpp',
  'capture_test.cpp',
  'fault_test.cpp',
  'fill_test.cpp',
  'free_test.cpp',
  'hint_test.cpp',
  'memory_test.cpp',
  'no_device_test.cpp',
  'null_stream_test.cpp',
  'per_thread_test.cpp',
  'pinned_range_test.cpp',
  'stream_test.cpp',
  'sweep_test.cpp',
  'xnack_test.cpp',
)

# What those sources link.
hip_suite_dep = declare_dependency(
  link_with: static_library(
    'per-thread-default',
    'per_thread_default.cpp',
    cpp_args: ['-DHIP_API_PER_THREAD_DEFAULT_STREAM', '-DCUDA_API_PER_THREAD_DEFAULT_STREAM'],
    dependencies: [umem_dep, hip_support_dep],
    override_options: ['optimization=0', 'debug=false'],
    build_by_default: false,
  ),
)
