# Plain driver helpers that the tests, examples and benchmarks share: #include <support/...>.
support_headers_dep = declare_dependency(
  include_directories: include_directories('..'),
  dependencies: [umem_dep, dependency('threads')],
)
subdir('kernels')

if opencl_dep.found()
  support_dep = declare_dependency(dependencies: [support_headers_dep, opencl_dep])
  executable('umem-device', 'describe_device.cpp', dependencies: support_dep, build_by_default: false)
else
  support_dep = disabler()
endif

if level_zero_dep.found()
  subdir('level_zero')
endif
if hip_dep.found()
  subdir('hip')
endif

# For each backend, umem compiled once. Programs that depend on it read only its declarations.
umem_compiled = {}
foreach backend, headers_dep : {
  'opencl': opencl_dep,
  'level_zero': level_zero_headers_dep,
  'hip': hip_dep.found() ? hip_support_dep : hip_dep,
}
  if not headers_dep.found()
    umem_compiled += {backend: disabler()}
    continue
  endif
  declarations_dep = declare_dependency(
    compile_args: '-DUMEM_SEPARATE_COMPILATION',
    dependencies: [umem_dep, headers_dep],
  )
  implementation = static_library(
    'umem-' + backend,
    '../src/@0@.cpp'.format(backend),
    dependencies: declarations_dep,
    override_options: ['unity=off'],
    build_by_default: false,
  )
  umem_compiled += {
    backend: declare_dependency(link_with: implementation, dependencies: declarations_dep),
  }
endforeach
