suite_sources += files(
  'closed_device_test.cpp',
  'commands_test.cpp',
  'handles_test.cpp',
  'host_memory_test.cpp',
  'host_task_test.cpp',
  'reuse_test.cpp',
  'threads_test.cpp',
)
