strict_layer = shared_library(
  'umem-strict-opencl',
  'address_book.cpp',
  'allocation.cpp',
  'buffer_objects.cpp',
  'buffers.cpp',
  'command.cpp',
  'control.cpp',
  'copy_operation.cpp',
  'device.cpp',
  'driver_command.cpp',
  'events.cpp',
  'hooks.cpp',
  'kernels.cpp',
  'layer.cpp',
  'ledger.cpp',
  'ordering.cpp',
  'protection.cpp',
  'queues.cpp',
  'rect_commands.cpp',
  'svm_commands.cpp',
  'svm_lifetime.cpp',
  common_sources,
  dependencies: [opencl_dep, dependency('threads'), cpp23_dep],
  gnu_symbol_visibility: 'hidden',
  override_options: driver_build,
)

# For #include <strict_opencl/control.hpp>. Linking the layer does not switch it on; strict_env does.
strict_dep = declare_dependency(
  include_directories: drivers_include,
  link_with: strict_layer,
)

strict_variables = {'OPENCL_LAYERS': strict_layer.full_path(), 'UMEM_DEVICE': 'strict'}
strict_env = environment(strict_variables)
strict_nvidia_env = environment(strict_variables + {'UMEM_STRICT_VENDOR': 'NVIDIA'})

strict_self_test = executable(
  'strict-opencl-test',
  'tests/buffer_test.cpp',
  'tests/control_test.cpp',
  'tests/lifetime_test.cpp',
  'tests/map_rules_test.cpp',
  'tests/memory_test.cpp',
  'tests/protection_test.cpp',
  'tests/queue_rules_test.cpp',
  'tests/scale_test.cpp',
  dependencies: [catch2_dep, support_dep, strict_dep],
  override_options: ['optimization=0'],
)
test('strict-opencl', strict_self_test, env: strict_env, suite: ['opencl-strict', 'drivers'], timeout: 300)
test(
  'strict-opencl-absent',
  strict_self_test,
  args: '[without-layer]',
  env: {'OPENCL_LAYERS': ''},
  suite: ['opencl-strict', 'drivers'],
)
