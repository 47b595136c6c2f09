// The one file that compiles this backend in a program built with UMEM_SEPARATE_COMPILATION.
#include <umem/implementation.hpp>
#include <umem/level_zero.hpp>

UMEM_IMPLEMENT(umem::level_zero);
