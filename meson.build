project(
  'umem',
  'cpp',
  version: run_command(
    'awk',
    '/^#define UMEM_VERSION_[A-Z]+ [0-9]+$/ { printf "%s%s", dot, $3; dot = "." }',
    files('include/umem/version.hpp'),
    check: true,
  ).stdout(),
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'buildtype=debugoptimized'],
)

# umem_dep links no driver: a program adds the one whose backend header it includes.
umem_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: dependency('threads'),
)
meson.override_dependency('umem', umem_dep)

if meson.is_subproject()
  # The source is compiled in the target that asks for it, and so with that target's driver flags.
  foreach backend : ['opencl', 'level_zero', 'hip']
    meson.override_dependency(
      'umem-separate-' + backend,
      declare_dependency(
        sources: files('src/@0@.cpp'.format(backend)),
        compile_args: '-DUMEM_SEPARATE_COMPILATION',
        dependencies: umem_dep,
      ),
    )
  endforeach
  subdir_done()
endif

subdir('packaging')

developing = false
foreach part : ['tests', 'examples', 'benchmarks']
  developing = developing or get_option(part).allowed()
endforeach
jsoncpp_dep = dependency('jsoncpp', include_type: 'system', required: get_option('tools'))
if not developing and not jsoncpp_dep.found()
  subdir_done()
endif

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wshadow', '-Wconversion', language: 'cpp')

# The headers and examples are C++20, like users' programs. The project's own programs depend on
# this, since Meson 1.0's cpp_std does not know C++23.
cpp23_dep = declare_dependency(compile_args: '-std=c++23')

subdir('support/vendors')
has_a_driver = opencl_dep.found() or level_zero_dep.found() or hip_dep.found()
tools = get_option('tools').require(has_a_driver, error_message: 'they need a driver')
if not developing and not tools.allowed()
  subdir_done()
endif
if cpp.version().version_compare({'gcc': '<16', 'clang': '<19'}.get(cpp.get_id(), '<0'))
  error(
    'umem-info, the tests, examples and benchmarks need GCC 16 or clang 19, and this is',
    cpp.get_id(),
    cpp.version() + '. Set CXX, or install only the headers with -Dtools=disabled.',
  )
endif

subdir('support')
if tools.allowed() and jsoncpp_dep.found()
  subdir('tools/info')
endif
if not developing
  subdir_done()
endif

subdir('tests')
if get_option('examples').require(opencl_dep.found(), error_message: 'they need OpenCL').allowed()
  subdir('examples')
endif
subdir('benchmarks')
