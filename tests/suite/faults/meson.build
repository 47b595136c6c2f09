suite_sources += files(
  'blocks_test.cpp',
  'buffers_test.cpp',
  'ecosystem_test.cpp',
  'host_allocations.cpp',
  'lifetime_test.cpp',
  'observer_test.cpp',
  'ordering_test.cpp',
  'transfers_test.cpp',
  'trial.cpp',
)

# For every program that links host_allocations.cpp.
failing_new_dep = declare_dependency(
  link_args: [
    '-Wl,--wrap=_Znwm,--wrap=_ZnwmSt11align_val_t,--wrap=_ZnwmRKSt9nothrow_t',
    '-Wl,--version-script=' + meson.current_source_dir() / 'own_templates.map',
  ],
)
