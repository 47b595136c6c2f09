suite_sources += files('events_test.cpp', 'leaks_test.cpp', 'trace_test.cpp')
