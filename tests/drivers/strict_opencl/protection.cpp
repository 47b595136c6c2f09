// Lets the application change protection while kernels run. This takes effect only in a program
// that links the layer: elsewhere such a change may be lost, or make the kernel fault.
#include "../common/twin_pages.hpp"

#include <sys/mman.h>

extern "C" [[gnu::visibility("default")]] int mprotect(void* begin, std::size_t bytes,
                                                       int protection) noexcept {
    return strict::twin_pages::protect(begin, bytes, protection);
}
