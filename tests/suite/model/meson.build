# What scripts/model runs too, in an optimised program of its own.
model_sources = files(
  'generator.cpp',
  'model.cpp',
  'model_test.cpp',
  'program_text.cpp',
  'promises.cpp',
  'rules_of_memory.cpp',
  'rules_of_table.cpp',
  'rules_of_work.cpp',
  'shrink.cpp',
  'trial.cpp',
  'world.cpp',
)
suite_sources += model_sources + files('checker_test.cpp')
