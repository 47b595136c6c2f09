suite_sources = files('lost_store_test.cpp')
subdir('ordering')
subdir('policies')
subdir('pool')
subdir('transfers')

# For each backend:
#   sources  its own cases
#   uses     what its code is compiled with
#   drivers  for the real and the strict driver: what a program links, and the runs of the suite.
#            Each run has its arguments and environment. The other programs share the environment
#            of the run called suite.
backends = {}

# Cases tagged [strict] count driver calls or make them fail, which needs a strict driver.
on_device = {'args': '~[strict]', 'env': {}}

if opencl_dep.found()
  subdir('opencl')
  backends += {
    'opencl': {
      'sources': opencl_suite_sources,
      'uses': [support_dep, strict_dep],
      'drivers': {
        'device': {
          'links': [],
          'runs': {
            'suite': on_device,
            'two-devices': {'args': '[two-devices]', 'env': {'POCL_DEVICES': 'pthread pthread'}},
          },
        },
        'strict': {'links': [], 'runs': {'suite': {'args': [], 'env': strict_env}}},
      },
    },
  }
endif

subdir('programs')
