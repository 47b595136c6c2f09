#pragma once

#include <umem/backend/hip/finder.hpp>
#include <umem/backend/hip/inspect.hpp>
#include <umem/backend/hip/memory.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace umem::inline UMEM_HIP_NAMESPACE {

/// The HIP backend, for ROCm 5.2 to 7 and HIP's NVIDIA platform. `umem::backend` says what each
/// call does. Thread-safe, as HIP is.
class hip : public detail::hip_memory {
public:
    using context_type = detail::hip_no_context;
    using device_type = int;
    using queue_type = hipStream_t;
    using event_type = hipEvent_t;
    using status_type = hipError_t;
    using advice_type = hipMemoryAdvise;

    static constexpr driver_traits traits{
        .maps = map_style::blocking, .commands_block_queue = true, .free_waits_for_device = true};

    static result<hip> open(context_type /*none*/, std::span<const int> devices) {
        bool migrates = true;
        int version = 0;
        std::size_t pitch_limit = SIZE_MAX;
        result<capabilities> offered =
            common_capabilities(devices, [&](int device) -> result<capabilities> {
                const result<detail::hip_facts> facts = detail::hip_read_facts(device);
                UMEM_TRY(facts);
                version = facts.value().runtime_version;
                migrates = migrates && detail::hip_migrates(facts.value().properties);
                pitch_limit = std::min(pitch_limit, facts.value().properties.memPitch);
                return detail::hip_capabilities(facts.value(), devices.size() == 1);
            });
        UMEM_TRY(offered);
        return hip(devices, version, migrates, pitch_limit, std::move(offered).value());
    }

    [[nodiscard]] const capabilities& offers() const { return capabilities_; }

    static hipStream_t canonical(hipStream_t stream) { return detail::hip_canonical(stream); }

    result<queue_traits> adopt_queue(hipStream_t stream) const {
        return detail::hip_queue_traits(stream, devices());
    }

    static std::string_view code_name(int code) { return detail::hip_code_name(code); }

private:
    hip(std::span<const int> devices, int version, bool migrates, std::size_t pitch_limit,
        capabilities offered)
        : hip_memory(devices, version, migrates, pitch_limit), capabilities_(std::move(offered)) {}

    capabilities capabilities_;
};

static_assert(backend<hip> && capturing_backend<hip> && default_queue_backend<hip> &&
              pinning_backend<hip>);

} // namespace umem::inline UMEM_HIP_NAMESPACE
