kernel_file = files('kernels.cl')

# For #include <support/kernels/source.hpp>.
configure_file(
  input: 'source.hpp.in',
  output: 'source.hpp',
  configuration: {'SOURCE': import('fs').read('kernels.cl')},
)
