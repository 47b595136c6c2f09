simulator = shared_library(
  'umem-simulator',
  'access_log.cpp',
  'command.cpp',
  'device.cpp',
  'execute.cpp',
  'history.cpp',
  'interference.cpp',
  'kernel.cpp',
  'memory.cpp',
  'profile.cpp',
  'queue.cpp',
  'storage.cpp',
  'work.cpp',
  '../strict_hip/control.cpp',
  common_sources,
  dependencies: [dependency('threads'), cpp23_dep],
  override_options: driver_build,
)

# For #include <control.hpp> and <simulator/...>. The simulator is idle until a driver starts it.
simulator_dep = declare_dependency(
  include_directories: drivers_include,
  link_with: simulator,
  dependencies: dependency('threads'),
)

simulator_self_test = executable(
  'simulator-test',
  'tests/rules_test.cpp',
  dependencies: [catch2_dep, simulator_dep],
  override_options: ['optimization=0'],
)
test(
  'simulator',
  simulator_self_test,
  env: {'UMEM_SIMULATOR': ''},
  suite: ['level_zero-strict', 'hip-strict', 'drivers'],
  timeout: 300,
)
