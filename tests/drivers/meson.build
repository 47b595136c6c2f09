common_sources = files('common/control.cpp', 'common/state.cpp', 'common/twin_pages.cpp')

strict_layer = shared_library(
  'umem-strict-opencl',
  'strict_opencl/address_book.cpp',
  'strict_opencl/allocation.cpp',
  'strict_opencl/buffer_objects.cpp',
  'strict_opencl/buffers.cpp',
  'strict_opencl/command.cpp',
  'strict_opencl/control.cpp',
  'strict_opencl/copy_operation.cpp',
  'strict_opencl/device.cpp',
  'strict_opencl/driver_command.cpp',
  'strict_opencl/events.cpp',
  'strict_opencl/hooks.cpp',
  'strict_opencl/kernels.cpp',
  'strict_opencl/layer.cpp',
  'strict_opencl/ledger.cpp',
  'strict_opencl/ordering.cpp',
  'strict_opencl/queues.cpp',
  'strict_opencl/rect_commands.cpp',
  'strict_opencl/svm_commands.cpp',
  'strict_opencl/svm_lifetime.cpp',
  common_sources,
  dependencies: [opencl_dep, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
)

# For #include <strict_opencl/control.hpp>. Linking the layer does not switch it on; strict_env does.
strict_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: strict_layer,
)

strict_env = environment({'OPENCL_LAYERS': strict_layer.full_path(), 'UMEM_DEVICE': 'strict'})

strict_self_test = executable(
  'strict-opencl-test',
  'strict_opencl/tests/buffer_test.cpp',
  'strict_opencl/tests/control_test.cpp',
  'strict_opencl/tests/lifetime_test.cpp',
  'strict_opencl/tests/map_rules_test.cpp',
  'strict_opencl/tests/memory_test.cpp',
  'strict_opencl/tests/queue_rules_test.cpp',
  'strict_opencl/tests/scale_test.cpp',
  dependencies: [catch2_dep, support_dep, strict_dep],
  override_options: ['optimization=0'],
)
test('strict-opencl', strict_self_test, env: strict_env, suite: 'strict', timeout: 300)
test('strict-opencl-absent', strict_self_test, args: '[without-layer]', env: {'OPENCL_LAYERS': ''})
