suite_sources += files(
  'bad_input_test.cpp',
  'failure_test.cpp',
  'lifetime_test.cpp',
  'limits_test.cpp',
  'movement_test.cpp',
  'threads_test.cpp',
  'types_test.cpp',
  'waiting_test.cpp',
  'write_back_test.cpp',
)
opencl_buffer_sources = files('opencl_failed_work_test.cpp', 'opencl_interface_test.cpp')
level_zero_buffer_sources = files('level_zero_memory_test.cpp')
