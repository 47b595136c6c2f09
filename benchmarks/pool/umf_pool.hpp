#pragma once

#include <common/opencl_sessions.hpp>

#include <umf/memory_pool.h>
#include <umf/pools/pool_disjoint.h>
#include <umf/pools/pool_scalable.h>
#include <umf/providers/provider_os_memory.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <stdexcept>

namespace bench {

/// A pool of the Unified Memory Framework. It draws on the operating system, because the scalable
/// pool writes inside its blocks; that also makes its slabs cheaper to get than umem's.
class umf_pool {
public:
    static std::shared_ptr<umf_pool> disjoint() {
        umf_disjoint_pool_params_handle_t handle = nullptr;
        check(umfDisjointPoolParamsCreate(&handle));
        const support::owned<decltype(handle), umfDisjointPoolParamsDestroy> params{handle};
        check(umfDisjointPoolParamsSetSlabMinSize(handle, 2 * mib));
        check(umfDisjointPoolParamsSetMaxPoolableSize(handle, 64 * mib));
        check(umfDisjointPoolParamsSetCapacity(handle, 1024));
        return std::make_shared<umf_pool>(umfDisjointPoolOps(), handle);
    }

    /// Null if UMF cannot load TBB.
    static std::shared_ptr<umf_pool> scalable() try {
        return std::make_shared<umf_pool>(umfScalablePoolOps(), nullptr);
    } catch (const std::runtime_error&) {
        return nullptr;
    }

    umf_pool(const umf_memory_pool_ops_t* ops, const void* params) : provider_(make_provider()) {
        umf_memory_pool_handle_t pool = nullptr;
        check(umfPoolCreate(ops, provider_.get(), params, 0, &pool));
        pool_.reset(pool);
    }

    void* allocate(std::size_t bytes) {
        void* block = umfPoolMalloc(pool_.get(), bytes);
        if (block == nullptr) {
            throw std::bad_alloc();
        }
        return block;
    }

    void deallocate(void* block) { check(umfPoolFree(pool_.get(), block)); }

    bool owns(const void* pointer) {
        umf_memory_pool_handle_t owner = nullptr;
        return umfPoolByPtr(pointer, &owner) == UMF_RESULT_SUCCESS && owner == pool_.get();
    }

    /// Of all the UMF pools that exist, so measure them one at a time.
    static std::size_t reserved_bytes() { return reserved_; }

private:
    using owned_provider = support::owned<umf_memory_provider_handle_t, umfMemoryProviderDestroy>;

    static void check(umf_result_t result) {
        if (result != UMF_RESULT_SUCCESS) {
            throw std::runtime_error("UMF failed with error " + std::to_string(result));
        }
    }

    /// UMF's own provider, counting what it hands out.
    static owned_provider make_provider() {
        static const umf_memory_provider_ops_t counting_ops = [] {
            umf_memory_provider_ops_t ops = *umfOsMemoryProviderOps();
            ops.alloc = [](void* provider, std::size_t bytes, std::size_t alignment, void** slab) {
                reserved_ += bytes;
                return umfOsMemoryProviderOps()->alloc(provider, bytes, alignment, slab);
            };
            ops.free = [](void* provider, void* slab, std::size_t bytes) {
                reserved_ -= bytes;
                return umfOsMemoryProviderOps()->free(provider, slab, bytes);
            };
            return ops;
        }();

        umf_os_memory_provider_params_handle_t handle = nullptr;
        check(umfOsMemoryProviderParamsCreate(&handle));
        const support::owned<decltype(handle), umfOsMemoryProviderParamsDestroy> params{handle};
        umf_memory_provider_handle_t provider = nullptr;
        check(umfMemoryProviderCreate(&counting_ops, handle, &provider));
        return owned_provider{provider};
    }

    static inline std::atomic<std::size_t> reserved_{0};
    owned_provider provider_;
    support::owned<umf_memory_pool_handle_t, umfPoolDestroy> pool_;
};

} // namespace bench
