suite_sources = files('lost_store_test.cpp')
subdir('ordering')
subdir('policies')
subdir('pool')
subdir('transfers')

# For each backend:
#   sources  its own cases
#   cases_link  anything more that they link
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

if hip_dep.found()
  subdir('hip')
  drivers = {'device': {'links': hip_dep, 'runs': {'suite': on_device}}}
  if not hip_is_nvidia
    runs = {}
    foreach run, machine : {
      'suite': ['mi300a', '6.4'],
      'suite-no-xnack': ['mi300x,mi300x', '7.0'],
      'suite-no-hmm': ['radeon', '5.7'],
      # As on NVIDIA, umem uses no managed memory here.
      'suite-no-managed': ['discrete', '5.2'],
    }
      env = {'UMEM_DEVICE': '', 'UMEM_SIMULATOR': machine[0], 'UMEM_STRICT_ROCM': machine[1]}
      runs += {run: {'args': [], 'env': env}}
    endforeach
    drivers += {'strict': {'links': strict_hip_dep, 'runs': runs}}
  endif
  backends += {
    'hip': {
      'sources': hip_suite_sources,
      'uses': [hip_support_dep, simulator_dep],
      'cases_link': hip_suite_dep,
      'drivers': drivers,
    },
  }
endif

subdir('programs')
