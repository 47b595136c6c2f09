level_zero_suite_sources = files(
  'event_pool_test.cpp',
  'fault_test.cpp',
  'hand_over_test.cpp',
  'list_test.cpp',
  'memory_test.cpp',
  'own_objects_test.cpp',
  'region_test.cpp',
  'residency_test.cpp',
  'several_devices_test.cpp',
  'threads_test.cpp',
  'version_test.cpp',
)

# Runs the suite, given after it, under the loader's leak checker.
level_zero_leak_check = find_program('check-leaks')
