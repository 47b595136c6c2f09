opencl_suite_sources = files(
  'bad_handle_test.cpp',
  'capabilities_test.cpp',
  'failed_work_test.cpp',
  'lesser_device_test.cpp',
  'nvidia_test.cpp',
  'own_queue_test.cpp',
  'release_test.cpp',
)
