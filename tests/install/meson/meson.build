# A user's project. It takes umem from the wrap or, with --wrap-mode=nofallback, as installed.
project('user', 'cpp', default_options: ['cpp_std=c++20', 'optimization=0', 'debug=false'])

umem = dependency('umem', version: '>=0.1')
opencl = dependency('OpenCL')

if umem.type_name() == 'internal'
  # With plain umem beside it, so that the two are known to mix.
  separate = dependency('umem-separate-opencl')
  executable('separate', 'round_trip.cpp', dependencies: [umem, separate, opencl])
else
  executable(
    'separate',
    'round_trip.cpp',
    umem.get_variable('sourcedir') / 'opencl.cpp',
    cpp_args: '-DUMEM_SEPARATE_COMPILATION',
    dependencies: [umem, opencl],
  )
endif

executable('bystander', 'round_trip.cpp', build_by_default: false)
