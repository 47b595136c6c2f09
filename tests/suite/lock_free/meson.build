# What threads share without a lock, where that needs a driver. The rest is in tests/lock_free.
suite_sources += files('handles_test.cpp')
