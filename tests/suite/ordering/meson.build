suite_sources += files()
