suite_sources += files(
  'bad_input_test.cpp',
  'caching_test.cpp',
  'deferred_release_test.cpp',
  'find_test.cpp',
  'limits_test.cpp',
  'model_test.cpp',
  'queue_ordered_test.cpp',
  'recycling_test.cpp',
  'sizes_test.cpp',
  'stats_test.cpp',
  'teardown_test.cpp',
  'threads_test.cpp',
)
