# The translator reads only the bitcode of its own LLVM version.
spirv_tools = []
foreach suffix : ['-15', '-16', '-17', '-18', '-19', '-20', '-14']
  translator = find_program('llvm-spirv' + suffix, required: false)
  if translator.found()
    spirv_clang = find_program('clang' + suffix, required: false)
    if spirv_clang.found()
      spirv_tools = [spirv_clang, translator]
      validator = find_program('spirv-val', required: false)
      spirv_tools += validator.found() ? [validator] : []
      break
    endif
  endif
endforeach
summary('Kernels for a real Level Zero GPU', spirv_tools.length() > 0, bool_yn: true)

kernel_spirv = custom_target(
  input: kernel_file,
  output: 'spirv.hpp',
  command: [files('build-spirv'), '@INPUT@', '@OUTPUT@', spirv_tools],
)

# For #include <support/level_zero/...>.
level_zero_support_dep = declare_dependency(
  sources: kernel_spirv,
  dependencies: [support_headers_dep, level_zero_dep],
)
