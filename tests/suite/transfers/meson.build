suite_sources += files(
  'copier_test.cpp',
  'map_model_test.cpp',
  'map_rules_test.cpp',
  'map_wait_test.cpp',
  'strided_copy_test.cpp',
)
