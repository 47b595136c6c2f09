# hip_support_dep links no HIP runtime, so that a program can choose the real or the strict one.
hip_support_args = []
if hip_is_nvidia
  hip_support_args = ['-include', meson.current_source_dir() / 'nvidia_textures.hpp']
  # HIP's module calls are those of CUDA's driver API.
  cuda = get_option('cudart_prefix')
  hip_support_libraries = cpp.find_library(
    'cuda',
    dirs: [cuda / 'lib/stubs', cuda / 'lib64/stubs'],
  )
  ptx = run_command(
    find_program('clang++-19', 'clang++'),
    ['-x', 'cuda', '--cuda-device-only', '--cuda-gpu-arch=sm_60', '-nocudainc', '-nocudalib'],
    ['--cuda-path=' + meson.current_build_dir(), '--cuda-feature=+ptx60', '-O2', '-S', '-o', '-'],
    ['-include', kernel_file, files('kernels.hip')],
    check: true,
  )
  embedded_text = ptx.stdout()
  kernel_image = 'kernel_image_nvidia.cpp'
else
  hip_support_libraries = cpp.find_library('dl', required: false)
  embedded_text = import('fs').read('kernels.hip')
  kernel_image = 'kernel_image_amd.cpp'
endif
configure_file(
  input: 'embedded_text.hpp.in',
  output: 'embedded_text.hpp',
  configuration: {'TEXT': embedded_text},
)

hip_support_dep = declare_dependency(
  compile_args: hip_support_args,
  link_with: static_library(
    'hip-support',
    kernel_image,
    dependencies: [support_headers_dep, hip_headers_dep],
    build_by_default: false,
  ),
  dependencies: [support_headers_dep, hip_headers_dep, hip_support_libraries],
)
