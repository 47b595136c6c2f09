suite_sources += files(
  'bad_handle_test.cpp',
  'callable_test.cpp',
  'command_test.cpp',
  'event_test.cpp',
  'failed_work_test.cpp',
  'failure_sweep_test.cpp',
  'give_back_test.cpp',
  'guard_test.cpp',
  'host_task_test.cpp',
  'indirect_pointers_test.cpp',
  'launch_cost_test.cpp',
  'lost_device_test.cpp',
  'misuse_test.cpp',
  'new_block_test.cpp',
  'queue_order_test.cpp',
  'result_test.cpp',
  'streaming_test.cpp',
  'threads_test.cpp',
  'unmap_order_test.cpp',
  'use_list_test.cpp',
)

no_exceptions = executable(
  'umem-no-exceptions',
  'no_exceptions.cpp',
  dependencies: [umem_dep, support_dep, strict_dep],
  override_options: ['optimization=0', 'debug=false', 'cpp_eh=none', 'cpp_rtti=false'],
)
test('no-exceptions', no_exceptions, env: strict_env, suite: 'strict')
