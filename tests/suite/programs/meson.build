# Each backend's code is compiled once, and linked for each of its drivers. The tests are in Meson
# suites such as hip-device and hip-strict. Runs of the same cases on other settings are in `reruns` too.
quick_build = ['optimization=0', 'debug=false']
as_one_file = ['unity=on', 'unity_size=100'] # Each file would instantiate the library again.

foreach backend, details : backends
  uses = [
    umem_dep,
    details['uses'],
    declare_dependency(
      compile_args: '-DUMEM_SUITE_' + backend.to_upper(),
      include_directories: include_directories('../..', '../../drivers'),
    ),
  ]

  parts = {}
  foreach part, sources : {
    'shared-cases': suite_sources,
    'own-cases': details['sources'],
    'child': files('child.cpp', 'with_device.cpp'),
  }
    parts += {
      part: static_library(
        '@0@-@1@'.format(part, backend),
        sources,
        dependencies: [uses, part.endswith('cases') ? catch2_dep : []],
        override_options: quick_build + as_one_file,
        build_by_default: false,
      ),
    }
  endforeach
  library_code = static_library(
    'library-' + backend,
    'library.cpp',
    'no_exceptions.cpp',
    dependencies: uses,
    # GCC's unique symbols, which the standard library has, would keep it from ever being unloaded.
    cpp_args: cpp.get_supported_arguments('-fno-gnu-unique'),
    gnu_symbol_visibility: 'inlineshidden',
    override_options: quick_build + as_one_file + ['cpp_eh=none', 'cpp_rtti=false'],
    build_by_default: false,
  )

  foreach driver, setup : details['drivers']
    name = '@0@-@1@'.format(backend, driver)
    links = [uses, setup['links']]
    suite = executable(
      'umem-test-' + name,
      link_whole: [parts['shared-cases'], parts['own-cases']],
      dependencies: [links, catch2_dep, failing_new_dep, details.get('cases_link', [])],
    )
    child = executable(
      'umem-child-' + name,
      link_whole: parts['child'],
      dependencies: [links, dependency('dl')],
    )
    libraries = []
    foreach copy : ['first', 'second']
      libraries += shared_library(
        'umem-@0@-@1@'.format(copy, name),
        link_whole: library_code,
        dependencies: links,
      )
    endforeach

    # For scripts/model, with a target such as model-hip-strict-apu for each machine.
    model = executable(
      'umem-model-' + name,
      model_sources,
      dependencies: [links, catch2_dep],
      link_depends: setup.get('loads', []),
      override_options: ['optimization=2', 'debug=false'] + as_one_file,
      build_by_default: false,
    )
    foreach run, how : setup['runs']
      if run.startswith('suite')
        run_target('model-' + name + run.substring(5), command: model, env: how['env'])
      endif
    endforeach

    env = setup['runs']['suite']['env']
    tests = {'no-exceptions': {'command': [child, 'no-exceptions', libraries[0]], 'env': env}}
    foreach run, how : setup['runs']
      tests += {run: how + {'command': [suite, how['args']]}}
    endforeach
    if driver == 'strict'
      tests += {
        'sweeps': {'command': [suite, '[sweep]~[threads]'], 'env': env, 'suite': [name, 'one-thread']},
        'sweeps-with-threads': {'command': [suite, '[sweep][threads]'], 'env': env},
      }
    endif
    foreach mode : [
      'work-running',
      'handles-never-dropped',
      'static-handles',
      'driver-gone',
      'thread-running',
      'task-holds-last-handle',
    ]
      tests += {mode: {'command': [child, mode], 'env': env}}
    endforeach
    tests += {'two-libraries': {'command': [child, 'two-libraries', libraries], 'env': env}}

    # A machine may have a driver and no device for it.
    launcher = driver == 'strict' ? find_program('env') : child
    foreach test_name, how : tests
      is_rerun = test_name.startswith('suite-') or test_name.startswith('leaks')
      needs_device = driver != 'strict' and 'launcher' not in how
      test(
        test_name,
        how.get('launcher', launcher),
        args: [needs_device ? 'with-device' : [], how['command']],
        env: how['env'],
        depends: setup.get('loads', []),
        suite: how.get('suite', is_rerun ? [name, 'reruns'] : name),
        timeout: 600,
        priority: is_rerun or test_name in ['suite', 'sweeps'] ? 1 : 0,
      )
    endforeach
  endforeach
endforeach
