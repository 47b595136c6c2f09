// What the strict HIP runtime's own tests share.
#pragma once

#include <catch.hpp>
#include <strict_hip/control.hpp>

#include <hip/hip_runtime_api.h>

#include <array>
#include <atomic>
#include <functional>
#include <future>
#include <map>

#define REQUIRE_OK(call) REQUIRE((call) == hipSuccess)

namespace strict_hip::tests {

using enum strict::breach_kind;
using kinds = std::vector<strict::breach_kind>;

/// The kinds of breach since the last call, without repeats in a row.
inline kinds breaches() {
    kinds found;
    for (const strict::breach& one : strict::take_breaches()) {
        UNSCOPED_INFO(one.text);
        if (found.empty() || found.back() != one.kind) {
            found.push_back(one.kind);
        }
    }
    return found;
}

inline kinds only_if(bool broken, strict::breach_kind kind) {
    return broken ? kinds{kind} : kinds{};
}

inline void use_devices(std::initializer_list<const char*> names) {
    std::vector<simulator::device_profile> profiles;
    for (const char* name : names) {
        profiles.push_back(simulator::profile_named(name));
    }
    simulator::set_devices(profiles);
}

template <class Function>
auto on_other_thread(Function function) {
    return std::async(std::launch::async, std::move(function)).get();
}

/// Adds a callback to a stream. It must outlive the call.
inline hipError_t call_on(hipStream_t stream, std::function<void()>& function) {
    const auto run = [](hipStream_t, hipError_t, void* data) {
        (*static_cast<std::function<void()>*>(data))();
    };
    return hipStreamAddCallback(stream, run, &function, 0);
}

/// Owns what it makes, and fails a case that leaves a breach.
class rig {
public:
    rig() {
        simulator::register_kernel({"increment", {simulator::pointer_parameter}, [](auto& call) {
                                        ++call.write(call.template argument<int*>(0))[0];
                                    }});
        simulator::register_kernel({"follow", {simulator::pointer_parameter}, [](auto& call) {
                                        ++call.write(
                                            call.read(call.template argument<int**>(0))[0])[0];
                                    }});
        use_devices({"mi300x", "mi300x"});
        REQUIRE_OK(hipModuleLoadData(&module_, "any image"));
    }
    rig(const rig&) = delete;
    rig& operator=(const rig&) = delete;

    ~rig() {
        CHECK(hipSetDevice(0) == hipSuccess);
        for (; !cleanups_.empty(); cleanups_.pop_back()) {
            CHECK(cleanups_.back()() == hipSuccess);
        }
        CHECK(hipModuleUnload(module_) == hipSuccess);
        CHECK(breaches().empty());
        strict::reset();
    }

    hipStream_t stream(unsigned flags = hipStreamNonBlocking) {
        hipStream_t made = nullptr;
        REQUIRE_OK(hipStreamCreateWithFlags(&made, flags));
        cleanups_.emplace_back([made] { return hipStreamDestroy(made); });
        return made;
    }

    hipEvent_t event(unsigned flags = hipEventDisableTiming) {
        hipEvent_t made = nullptr;
        REQUIRE_OK(hipEventCreateWithFlags(&made, flags));
        cleanups_.emplace_back([made] { return hipEventDestroy(made); });
        return made;
    }

    hipEvent_t recorded(hipStream_t on, unsigned flags = hipEventDisableTiming) {
        hipEvent_t made = event(flags);
        REQUIRE_OK(hipEventRecord(made, on));
        return made;
    }

    /// 64 zeroed elements.
    template <class T = int>
    T* pinned(unsigned flags = hipHostMallocCoherent) {
        void* made = nullptr;
        REQUIRE_OK(hipHostMalloc(&made, 64 * sizeof(T), flags));
        std::memset(made, 0, 64 * sizeof(T));
        cleanups_.emplace_back([made] { return hipHostFree(made); });
        return static_cast<T*>(made);
    }

    int* managed(std::size_t bytes = 256) {
        void* made = nullptr;
        REQUIRE_OK(hipMallocManaged(&made, bytes, hipMemAttachGlobal));
        cleanups_.emplace_back([made] { return hipFree(made); });
        return static_cast<int*>(made);
    }

    int* on_device() {
        void* made = nullptr;
        REQUIRE_OK(hipMalloc(&made, 256));
        cleanups_.emplace_back([made] { return hipFree(made); });
        return static_cast<int*>(made);
    }

    template <class Argument>
    hipError_t launch(const char* name, hipStream_t on, Argument argument) {
        hipFunction_t& function = functions_[name];
        if (function == nullptr) {
            REQUIRE_OK(hipModuleGetFunction(&function, module_, name));
        }
        void* address = &argument;
        return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, on, &address, nullptr);
    }

    void increment(hipStream_t on, int* value) { REQUIRE_OK(launch("increment", on, value)); }

    void hold(hipStream_t on, const simulator::gate& gate) {
        REQUIRE_OK(launch(simulator::gate::kernel_name, on, gate.id()));
    }

private:
    hipModule_t module_ = nullptr;
    std::map<std::string, hipFunction_t> functions_;
    std::vector<std::function<hipError_t()>> cleanups_;
};

} // namespace strict_hip::tests
