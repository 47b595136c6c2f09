suite_sources = files('lost_store_test.cpp')
subdir('ordering')
subdir('policies')
subdir('pool')
subdir('transfers')

# A unity build compiles the library a few times instead of once a file.
suite = executable(
  'umem-test',
  suite_sources,
  dependencies: [umem_dep, catch2_dep, support_dep, strict_dep],
  override_options: ['optimization=0', 'debug=false', 'unity=on', 'unity_size=32'],
)

# Cases tagged [strict] count driver calls or make them fail, which needs the layer.
test('umem', suite, args: '~[strict]', timeout: 600)
test('umem-strict', suite, env: strict_env, suite: 'strict', timeout: 600)
test('umem-two-devices', suite, args: '[two-devices]', env: {'POCL_DEVICES': 'pthread pthread'})
