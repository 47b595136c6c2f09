# Plain OpenCL helpers that the tests, examples and benchmarks share: #include <support/...>.
support_dep = declare_dependency(
  include_directories: include_directories('..'),
  compile_args: '-DCL_TARGET_OPENCL_VERSION=300',
  dependencies: [opencl_dep, dependency('threads')],
)

executable('umem-device', 'describe_device.cpp', dependencies: support_dep)
