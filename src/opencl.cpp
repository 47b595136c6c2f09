// The one file that compiles this backend in a program built with UMEM_SEPARATE_COMPILATION.
#include <umem/implementation.hpp>
#include <umem/opencl.hpp>

UMEM_IMPLEMENT(umem::opencl);
