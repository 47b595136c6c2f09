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
  dependencies: [hip_headers_dep, simulator_dep],
)

# In place of hip_dep.
strict_hip_dep = declare_dependency(
  link_with: strict_hip,
  dependencies: [hip_headers_dep, simulator_dep],
)
