# What only a compiler can check: its messages, and the order of includes.
if not opencl_dep.found() or run_command(read_header, 'CL/cl.h', check: false).returncode() != 0
  subdir_done()
endif

include_flags = ['-I' + meson.project_source_root() / 'include']

compilers = {cpp.get_id(): cpp.cmd_array()}
foreach id, program : {'gcc': 'g++', 'clang': 'clang++-19'}
  if id not in compilers and find_program(program, required: false).found()
    compilers += {id: [program]}
  endif
endforeach
foreach id, command : compilers
  test(
    'misuse-' + id,
    find_program('check-messages'),
    args: [files('misuse.cpp'), command, include_flags],
    suite: ['opencl-strict', 'reruns'],
    timeout: 120,
  )
endforeach

if run_command(read_header, 'CL/opencl.hpp', check: false).returncode() == 0
  test(
    'include-order',
    find_program('check-include-order'),
    args: [files('opencl_hpp.cpp'), cpp.cmd_array(), include_flags],
    suite: ['opencl-strict', 'reruns'],
    timeout: 120,
  )
  test(
    'opencl-hpp',
    executable(
      'umem-opencl-hpp',
      'opencl_hpp.cpp',
      dependencies: [umem_compiled['opencl'], strict_dep],
      override_options: ['optimization=0', 'debug=false'],
    ),
    env: strict_env,
    suite: ['opencl-strict', 'reruns'],
  )
endif
