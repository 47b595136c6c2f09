project(
  'umem',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'werror=true', 'buildtype=debugoptimized'],
)

# umem_dep links no driver: a program adds the one whose backend header it includes.
umem_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: dependency('threads'),
)
meson.override_dependency('umem', umem_dep)

if meson.is_subproject()
  subdir_done()
endif

install_subdir('include/umem', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'umem',
  description: 'Header-only unified memory for GPU runtimes',
  libraries: '-pthread',
  install_dir: get_option('datadir') / 'pkgconfig',
)

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wshadow', '-Wconversion', language: 'cpp')

subdir('support/vendors')
subdir('support')
subdir('tests')
if get_option('examples').require(opencl_dep.found(), error_message: 'they need OpenCL').allowed()
  subdir('examples')
endif
subdir('benchmarks')
