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

opencl_dep = dependency(
  'OpenCL',
  include_type: 'system',
  required: (
    get_option('tests').enabled()
    or get_option('examples').enabled()
    or get_option('benchmarks').enabled()
  ),
)
if not opencl_dep.found()
  subdir_done()
endif

subdir('support')
subdir('tests')
if not get_option('examples').disabled()
  subdir('examples')
endif
subdir('benchmarks')
