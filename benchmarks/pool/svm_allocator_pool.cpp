#include "svm_allocator_pool.hpp"

#include <common/opencl_sessions.hpp>

#if __has_include(<CL/opencl.hpp>)

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

namespace bench {
namespace {

class khronos_pool final : public svm_allocator_pool {
public:
    khronos_pool() {
        // The allocator maps each new block on the bindings' default queue.
        cl::CommandQueue::setDefault(cl::CommandQueue{peer_session().make_queue().release()});
    }

    void* allocate(std::size_t bytes) override { return allocator_.allocate(bytes); }
    void deallocate(void* block) override { allocator_.deallocate(static_cast<char*>(block), 0); }

private:
    cl::SVMAllocator<char, cl::SVMTraitCoarse<>> allocator_{
        cl::Context{peer_session().context(), true}};
};

} // namespace

std::shared_ptr<svm_allocator_pool> svm_allocator_pool::load() {
    return std::make_shared<khronos_pool>();
}

} // namespace bench

#else

std::shared_ptr<bench::svm_allocator_pool> bench::svm_allocator_pool::load() {
    return nullptr;
}

#endif
