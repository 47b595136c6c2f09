#pragma once

#include <cstddef>
#include <memory>

namespace bench {

/// Khronos's cl::SVMAllocator on coarse-grained SVM: a driver allocation and a map for each block.
class svm_allocator_pool {
public:
    /// Null if the C++ bindings were not installed at build time.
    static std::shared_ptr<svm_allocator_pool> load();

    virtual ~svm_allocator_pool() = default;
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void deallocate(void* block) = 0;
};

} // namespace bench
