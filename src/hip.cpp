// The one file that compiles this backend in a program built with UMEM_SEPARATE_COMPILATION.
#include <umem/hip.hpp>
#include <umem/implementation.hpp>

UMEM_IMPLEMENT(umem::hip);
