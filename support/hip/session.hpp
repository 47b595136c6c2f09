// What a runtime already owns before it meets umem: a device, streams and kernels.
#pragma once

#include "../work_shape.hpp"
#include "device_choice.hpp"
#include "handles.hpp"
#include "kernel_image.hpp"

#include <array>
#include <concepts>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace support::hip {

using image_maker = std::string (*)(const std::string& architecture);

/// For the strict runtime, whose modules hold every registered kernel whatever their image.
inline std::string no_image(const std::string& /*architecture*/) {
    return "no image";
}

/// One device with its kernels loaded. Thread-safe. Failures throw, except those of a launch.
class session {
public:
    explicit session(int ordinal = choose_device(), image_maker make_image = kernel_image)
        : ordinal_(ordinal) {
        const hipDeviceProp_t properties = properties_of(ordinal);
        name_ = properties.name;
        const scoped_device current(ordinal);
        hipModule_t loaded = nullptr;
        check(hipModuleLoadData(&loaded, make_image(properties.gcnArchName).c_str()),
              "hipModuleLoadData");
        module_.reset(loaded);
        // All of them now: loading one later could wait for the kernel of a gate.
        for (const char* entry : {"add", "note", "note_and_add", "carry", "carry_at", "walk",
                                  "answer", "gate", "store"}) {
            hipFunction_t kernel = nullptr;
            if (hipModuleGetFunction(&kernel, loaded, entry) == hipSuccess) {
                kernels_[entry] = kernel;
            }
        }
    }

    [[nodiscard]] int ordinal() const { return ordinal_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    [[nodiscard]] owned<hipStream_t> make_stream(unsigned flags = hipStreamNonBlocking) const {
        const scoped_device current(ordinal_);
        hipStream_t stream = nullptr;
        check(hipStreamCreateWithFlags(&stream, flags), "hipStreamCreateWithFlags");
        return owned<hipStream_t>(stream);
    }

    [[nodiscard]] owned<hipEvent_t> make_event() const {
        const scoped_device current(ordinal_);
        hipEvent_t event = nullptr;
        check(hipEventCreateWithFlags(&event, hipEventDisableTiming), "hipEventCreateWithFlags");
        return owned<hipEvent_t>(event);
    }

    template <class... Arguments>
    [[nodiscard]] hipError_t launch(hipStream_t stream, std::string_view entry, work_shape items,
                                    Arguments... arguments) const {
        const auto kernel = kernels_.find(entry);
        if (kernel == kernels_.end()) {
            return hipErrorNotFound;
        }
#ifdef __HIP_PLATFORM_NVIDIA__
        const scoped_device current(ordinal_); // A new thread has no context for CUDA's launch.
        if (!(is_safe_for_nvidia(arguments) && ...)) {
            return hipErrorInvalidDevicePointer;
        }
#endif
        std::array<void*, sizeof...(Arguments)> addresses{static_cast<void*>(&arguments)...};
        return hipModuleLaunchKernel(kernel->second, items.groups, 1, 1, items.group_size, 1, 1, 0,
                                     stream, addresses.data(), nullptr);
    }

private:
#ifdef __HIP_PLATFORM_NVIDIA__
    /// A kernel that faults on managed or unregistered memory can hang the card.
    static bool is_safe_for_nvidia(const void* pointer) {
        cudaPointerAttributes found{};
        return pointer == nullptr ||
               (cudaPointerGetAttributes(&found, pointer) == cudaSuccess &&
                (found.type == cudaMemoryTypeHost || found.type == cudaMemoryTypeDevice));
    }
    static bool is_safe_for_nvidia(std::integral auto /*value*/) { return true; }
#endif

    int ordinal_;
    std::string name_;
    owned<hipModule_t> module_;
    std::map<std::string_view, hipFunction_t> kernels_;
};

} // namespace support::hip
