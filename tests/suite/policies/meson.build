suite_sources += files(
  'atomics_test.cpp',
  'conformance_test.cpp',
  'environment_test.cpp',
  'registration_test.cpp',
  'selection_test.cpp',
  'two_devices_test.cpp',
  'zero_copy_test.cpp',
)
