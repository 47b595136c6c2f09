suite_sources += files(
  'allocator_test.cpp',
  'error_code_test.cpp',
  'open_default_test.cpp',
  'unique_ptr_test.cpp',
)
