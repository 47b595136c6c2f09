# These two share the tests' OpenCL helpers and baselines. scripts/demo runs them.
executable('umem-lost-store', 'lost_store.cpp', dependencies: [umem_compiled['opencl'], support_dep])
executable('umem-solver', 'solver/main.cpp', dependencies: [umem_compiled['opencl'], support_dep])

# The rest use only umem's public headers. Each folder adds itself to `examples`:
#   sources       its files
#   dependencies  if not umem on OpenCL
#   runs          if not one plain run: for each, the end of the test's name and the command that
#                 goes before the program
#   needs_device  false if it uses no driver, and so is tested once
examples = {'first_kernel': {'sources': files('first_kernel.cpp')}}
subdir('tree')
subdir('pipeline')
subdir('halo')
subdir('hip_runtime')
subdir('target_data')
subdir('own_backend')
subdir('own_policy')

drivers = {'opencl-strict': strict_env, 'opencl-device': environment()}
foreach name, example : examples
  program = executable(
    'umem-' + name.replace('_', '-'),
    example['sources'],
    dependencies: example.get('dependencies', umem_compiled['opencl']),
  )
  foreach suite, env : drivers
    if suite == 'opencl-device' and not example.get('needs_device', true)
      continue
    endif
    foreach ending, launcher : example.get('runs', {'': []})
      test(
        'example-' + name + ending,
        find_program('env'),
        args: [launcher, program],
        env: env,
        depends: strict_layer,
        suite: [suite, 'examples'],
        timeout: 300,
      )
    endforeach
  endforeach
endforeach
