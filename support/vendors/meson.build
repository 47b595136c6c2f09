# Finds each driver on its own. Any of these dependencies may be not found.
missing_dep = dependency('', required: false)

# Unlike has_header, this forgets its answer, and so finds what has been installed since.
read_header = cpp.cmd_array() + ['-M', '-x', 'c++', '/dev/null', '-include']

opencl_dep = dependency('OpenCL', include_type: 'system', required: get_option('opencl'))
if opencl_dep.found()
  opencl_dep = declare_dependency(
    compile_args: '-DCL_TARGET_OPENCL_VERSION=300',
    dependencies: opencl_dep,
  )
endif

# The *_headers_dep link nothing, for test drivers and for the programs that link one.
level_zero_headers_dep = missing_dep
level_zero_dep = missing_dep
headers = get_option('level_zero_headers')
level_zero_args = headers == '' ? [] : ['-isystem' + headers]
if get_option('level_zero').require(
  run_command(read_header, 'level_zero/ze_api.h', level_zero_args, check: false).returncode() == 0,
  error_message: 'there is no level_zero/ze_api.h',
).allowed()
  loader_file = get_option('level_zero_loader')
  if loader_file == ''
    loader = cpp.find_library('ze_loader', required: get_option('level_zero'))
  else
    # It may need a newer C++ library, which is then found beside it at run time.
    loader = declare_dependency(
      link_args: [
        loader_file,
        '-Wl,-rpath,' + import('fs').parent(loader_file),
        '-Wl,--allow-shlib-undefined',
      ],
    )
  endif
  if loader.found()
    level_zero_headers_dep = declare_dependency(compile_args: level_zero_args)
    level_zero_dep = declare_dependency(dependencies: [level_zero_headers_dep, loader])
  endif
endif

hip_headers_dep = missing_dep
hip_dep = missing_dep
hip_is_nvidia = get_option('hip_platform') == 'nvidia'
rocm = get_option('rocm_prefix')
headers = get_option('hip_headers')
hip_args = ['-D__HIP_PLATFORM_@0@__'.format(get_option('hip_platform').to_upper())]
hip_args += headers == '' ? [] : ['-isystem' + headers]
# -idirafter, so that OpenCL headers under the same prefix do not replace the system's.
hip_args += '-idirafter' + rocm / 'include'
# HIP's headers define __noinline__ as nothing, and <chrono> cannot be read after that.
hip_args += '-includechrono'
cuda = get_option('cudart_prefix')
hip_args += hip_is_nvidia ? ['-idirafter' + cuda / 'include'] : []
if get_option('hip').require(
  run_command(read_header, 'hip/hip_version.h', hip_args, check: false).returncode() == 0,
  error_message: 'there is no hip/hip_version.h',
).allowed()
  runtime = cpp.find_library(
    hip_is_nvidia ? 'cudart_static' : 'amdhip64',
    dirs: hip_is_nvidia ? [cuda / 'lib', cuda / 'lib64'] : [rocm / 'lib'],
    required: get_option('hip'),
  )
  if runtime.found()
    hip_headers_dep = declare_dependency(compile_args: hip_args)
    cudart_needs = [cpp.find_library('dl', required: false), cpp.find_library('rt', required: false)]
    hip_dep = declare_dependency(
      dependencies: [hip_headers_dep, runtime, hip_is_nvidia ? cudart_needs : []],
    )
  endif
endif

summary(
  {'OpenCL': opencl_dep.found(), 'Level Zero': level_zero_dep.found(), 'HIP': hip_dep.found()},
  section: 'Drivers',
  bool_yn: true,
)
