# Plain driver helpers that the tests, examples and benchmarks share: #include <support/...>.
support_headers_dep = declare_dependency(
  include_directories: include_directories('..'),
  dependencies: dependency('threads'),
)
subdir('kernels')

if opencl_dep.found()
  support_dep = declare_dependency(dependencies: [support_headers_dep, opencl_dep])
  executable('umem-device', 'describe_device.cpp', dependencies: support_dep)
else
  support_dep = disabler()
endif

if level_zero_dep.found()
  subdir('level_zero')
endif
if hip_dep.found()
  subdir('hip')
endif
