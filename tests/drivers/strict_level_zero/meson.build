strict_level_zero = shared_module(
  'umem-strict-level-zero',
  'appends.cpp',
  'devices.cpp',
  'driver.cpp',
  'empty_tables.cpp',
  'engine.cpp',
  'entry.cpp',
  'events.cpp',
  'kernels.cpp',
  'lists.cpp',
  'memory.cpp',
  'pending.cpp',
  'queues.cpp',
  dependencies: [level_zero_headers_dep, simulator_dep, cpp23_dep],
  gnu_symbol_visibility: 'hidden',
  override_options: driver_build,
)

# The loader opens the driver, so a test names strict_level_zero in `depends` and sets this.
strict_level_zero_dep = simulator_dep
strict_level_zero_env = {
  'ZE_ENABLE_ALT_DRIVERS': strict_level_zero.full_path(),
  'ZE_ENABLE_VALIDATION_LAYER': '1',
  'ZE_ENABLE_PARAMETER_VALIDATION': '1',
  'UMEM_DEVICE': 'simulated',
}

test(
  'strict-level-zero',
  executable(
    'strict-level-zero-test',
    'tests/device_test.cpp',
    'tests/event_test.cpp',
    'tests/immediate_list_test.cpp',
    'tests/memory_test.cpp',
    'tests/regular_list_test.cpp',
    'tests/transfer_test.cpp',
    dependencies: [catch2_dep, level_zero_support_dep, strict_level_zero_dep],
    override_options: ['optimization=0', 'debug=false', 'unity=on', 'unity_size=32'],
  ),
  env: strict_level_zero_env,
  depends: strict_level_zero,
  suite: ['level_zero-strict', 'drivers'],
)
