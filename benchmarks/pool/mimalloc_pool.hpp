#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <memory>
#include <new>

namespace bench {

/// Loaded at run time: linking mimalloc would replace malloc for umem and the driver as well.
class mimalloc_pool {
public:
    /// Null if mimalloc is not installed.
    static std::shared_ptr<mimalloc_pool> load() {
        for (const char* name : {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so"}) {
            if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
                return std::make_shared<mimalloc_pool>(library);
            }
        }
        return nullptr;
    }

    explicit mimalloc_pool(void* library)
        : malloc_(reinterpret_cast<decltype(malloc_)>(dlsym(library, "mi_malloc"))),
          free_(reinterpret_cast<decltype(free_)>(dlsym(library, "mi_free"))) {}

    void* allocate(std::size_t bytes) {
        void* block = malloc_(bytes);
        if (block == nullptr) {
            throw std::bad_alloc();
        }
        return block;
    }

    void deallocate(void* block) { free_(block); }

private:
    void* (*malloc_)(std::size_t);
    void (*free_)(void*);
};

} // namespace bench
