// Lists the HIP devices, and makes a stream on one.
#pragma once

#include <umem/backend/hip/backend.hpp>
#include <umem/backend/hip/inspect.hpp>
#include <umem/detail/device_choice.hpp>

#include <concepts>
#include <vector>

namespace umem::detail {

// A template, so that a file that opens no device compiles none of it.
template <std::same_as<hip> Backend>
struct device_finder<Backend> {
    struct no_platform {};
    using found = found_device<no_platform, int>;

    static constexpr const char* driver_name = "HIP";

    static result<std::vector<found>> list() {
        int count = 0;
        const driver_status counted = hip_keeping_error(hip_call::often_fails, [&] {
            return driver_status{"hipGetDeviceCount", hipGetDeviceCount(&count)};
        });
        if (counted.code == hipErrorNoDevice || counted.code == hipErrorInvalidDevice ||
            counted.code == hipErrorInsufficientDriver) {
            return fail_with(errc::no_device, counted.code, "there is no HIP device: ",
                             hip_checked(counted).error().message().c_str());
        }
        UMEM_TRY(hip_checked(counted));
        std::vector<found> devices;
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            found& next = devices.emplace_back(found{{.is_gpu = true}, {}, ordinal});
            if (const result<hip_facts> facts = hip_read_facts(ordinal)) {
                next.name = facts.value().properties.name;
            } else {
                next.note(facts.error());
            }
        }
        return devices;
    }

    static result<void> create(const found& on, hip_no_context /*none*/, hipStream_t& stream) {
        return hip_checked(
            hip_run(on.id, hip_call::ordinary, [&] { return hip_create_stream(stream); }));
    }

    static void destroy(int id, hip_no_context /*none*/, hipStream_t stream) {
        if (stream != nullptr) {
            hip_run(id, hip_call::ordinary,
                    [&] { return driver_status{"hipStreamDestroy", hipStreamDestroy(stream)}; });
        }
    }
};

} // namespace umem::detail
