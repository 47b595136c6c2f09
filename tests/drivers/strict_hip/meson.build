strict_hip = shared_library(
  'umem-strict-hip',
  'advice.cpp',
  'allocations.cpp',
  'capture.cpp',
  'devices.cpp',
  'entry.cpp',
  'error_names.cpp',
  'events.cpp',
  'graphs.cpp',
  'modules.cpp',
  'per_thread_default.cpp',
  'stream_calls.cpp',
  'streams.cpp',
  'transfers.cpp',
  dependencies: [hip_headers_dep, simulator_dep, cpp23_dep],
  override_options: driver_build,
)

# In place of hip_dep.
strict_hip_dep = declare_dependency(
  link_with: strict_hip,
  dependencies: [hip_headers_dep, simulator_dep, cpp23_dep],
)

strict_hip_self_test = executable(
  'strict-hip-test',
  'tests/capture_test.cpp',
  'tests/device_test.cpp',
  'tests/memory_test.cpp',
  'tests/stream_test.cpp',
  'tests/transfer_test.cpp',
  dependencies: [catch2_dep, strict_hip_dep],
  override_options: ['optimization=0'],
)
test('strict-hip', strict_hip_self_test, suite: ['hip-strict', 'drivers'], timeout: 300)
