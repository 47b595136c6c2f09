#pragma once

#include <umem/backend/hip/finder.hpp>
#include <umem/backend/hip/inspect.hpp>
#include <umem/backend/hip/memory.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// HIP's driver calls. `umem::backend` says what each does.
class hip_calls : public hip_memory, public hip {
public:
    static result<hip_calls> open(hip_no_context /*none*/, std::span<const int> devices) {
        bool migrates = true;
        int version = 0;
        std::size_t pitch_limit = SIZE_MAX;
        result<capabilities> offered =
            common_capabilities(devices, [&](int device) -> result<capabilities> {
                const result<hip_facts> facts = hip_read_facts(device);
                UMEM_TRY(facts);
                version = facts.value().runtime_version;
                migrates = migrates && hip_migrates(facts.value().properties);
                pitch_limit = std::min(pitch_limit, facts.value().properties.memPitch);
                return hip_capabilities(facts.value(), devices.size() == 1);
            });
        UMEM_TRY(offered);
        return hip_calls(devices, version, migrates, pitch_limit, std::move(offered).value());
    }

    [[nodiscard]] const capabilities& offers() const { return capabilities_; }

    static hipStream_t canonical(hipStream_t stream) { return hip_canonical(stream); }

    result<queue_traits> adopt_queue(hipStream_t stream) const {
        return hip_queue_traits(stream, devices());
    }

    static std::string_view code_name(int code) { return hip_code_name(code); }

private:
    hip_calls(std::span<const int> devices, int version, bool migrates, std::size_t pitch_limit,
              capabilities offered)
        : hip_memory(devices, version, migrates, pitch_limit), capabilities_(std::move(offered)) {}

    capabilities capabilities_;
};

static_assert(declares_its_calls<hip>);

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
