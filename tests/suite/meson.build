suite_sources = files('lost_store_test.cpp')
subdir('buffers')
subdir('lock_free')
subdir('ecosystem')
subdir('faults')
subdir('field')
subdir('model')
subdir('observer')
subdir('ordering')
subdir('pages')
subdir('policies')
subdir('pool')
subdir('transfers')

# For each backend:
#   sources, cases_link  its own cases, and anything more that they link
#   uses                 what its code is compiled with
#   drivers              for the real and the strict driver: what a program links and loads, and
#                        the runs of the suite. The other programs share the environment of `suite`.
backends = {}

# Cases tagged [strict] count driver calls or make them fail, which needs a strict driver.
on_device = {'args': '~[strict]', 'env': {}}

if opencl_dep.found()
  subdir('opencl')
  backends += {
    'opencl': {
      'sources': opencl_suite_sources + opencl_buffer_sources,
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

if level_zero_dep.found()
  subdir('level_zero')
  device_runs = {'suite': on_device}
  foreach sort : ['regular', 'in-order']
    device_runs += {'suite-' + sort: on_device + {'env': {'UMEM_ZE_QUEUES': sort}}}
  endforeach

  # With in-order, the cases that try both orders still try a plain immediate list.
  has_in_order_lists = cpp.has_header_symbol(
    'level_zero/ze_api.h',
    'ZE_COMMAND_QUEUE_FLAG_IN_ORDER',
    dependencies: level_zero_dep,
  )
  runs = {'no-driver': {'args': '[no-driver]', 'env': {'ZE_ENABLE_ALT_DRIVERS': '/nonexistent'}}}
  foreach run, machine : {
    'suite': ['discrete', has_in_order_lists ? 'in-order' : 'immediate'],
    'suite-minimal': ['minimal', 'immediate'],
    'suite-regular': ['integrated', 'regular'],
    'suite-paging': ['paging,paging', 'immediate'],
    'leaks': ['integrated', 'immediate'],
    'leaks-regular': ['discrete', 'regular'],
  }
    env = strict_level_zero_env + {'UMEM_SIMULATOR': machine[0], 'UMEM_ZE_QUEUES': machine[1]}
    how = run.startswith('leaks') ? {'args': '~[leaks]~[sweep]', 'launcher': level_zero_leak_check} : {}
    runs += {run: {'args': [], 'env': env} + how}
  endforeach

  backends += {
    'level_zero': {
      'sources': level_zero_suite_sources + level_zero_buffer_sources,
      'uses': [level_zero_support_dep, strict_level_zero_dep],
      'drivers': {
        'device': {'links': [], 'runs': device_runs},
        'strict': {'links': [], 'loads': strict_level_zero, 'runs': runs},
      },
    },
  }
endif

if hip_dep.found()
  subdir('hip')
  no_device = {
    'args': '[no-device]',
    'env': {'HIP_VISIBLE_DEVICES': '-1', 'CUDA_VISIBLE_DEVICES': '-1'},
    'launcher': find_program('env'),
    'suite': 'hip-strict',
  }
  drivers = {}
  # Other headers may name calls that the installed runtime lacks.
  if hip_is_nvidia or get_option('hip_headers') == ''
    drivers = {'device': {'links': hip_dep, 'runs': {'suite': on_device, 'no-device': no_device}}}
  endif
  if not hip_is_nvidia
    runs = {}
    foreach run, machine : {
      'suite': ['mi300x,mi300x', '6.4'],
      'suite-apu': ['mi300a', '7.0'],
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
