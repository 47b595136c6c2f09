// What a context and the adopted devices allow together.
#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/opencl/usm_calls.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace umem::detail {

/// Major, then minor.
using opencl_version = std::pair<unsigned, unsigned>;

/// What the backend's calls need to know.
struct opencl_facts {
    /// The oldest device's. The loader jumps to a later call without asking if the driver has it.
    opencl_version version{};
    bool has_svm = false;
    /// NVIDIA's driver leaks at each SVM fill and migration, and a fill keeps its queue for ever.
    bool leaks_svm_commands = false;
    /// How far a 2D copy may reach into a buffer or past a host pointer. NVIDIA's has 32 bits.
    std::size_t rect_reach = SIZE_MAX;
    cl_uint largest_type = sizeof(cl_long16); ///< It bounds alignments and fill patterns.
    opencl_usm_calls usm{};
};

/// From "OpenCL 3.0 anything".
inline result<opencl_version> opencl_version_of(cl_device_id device) {
    const result<std::string> text = opencl_device_text(device, CL_DEVICE_VERSION);
    UMEM_TRY(text);
    const auto number_after = [&words = text.value()](char mark) {
        unsigned number = 0;
        std::from_chars(words.data() + (words.find(mark) + 1), words.data() + words.size(), number);
        return number;
    };
    return opencl_version{number_after(' '), number_after('.')};
}

/// An in-order queue, by a call that `version` has.
inline driver_status opencl_create_queue(cl_context context, cl_device_id device,
                                         opencl_version version, cl_command_queue& queue) {
    cl_int code = CL_SUCCESS;
    if (version < opencl_version{2, 0}) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        queue = clCreateCommandQueue(context, device, 0, &code);
#pragma GCC diagnostic pop
        return {"clCreateCommandQueue", code};
    }
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &code);
    return {"clCreateCommandQueueWithProperties", code};
}

/// clSVMAlloc obeys every device of the context, adopted or not.
inline result<void> opencl_obey_member(cl_device_id member, opencl_facts& facts,
                                       capabilities& offered) {
    cl_ulong limit = 0;
    UMEM_TRY(opencl_device_info(member, CL_DEVICE_MAX_MEM_ALLOC_SIZE, limit));
    offered.max_allocation_bytes = std::min(offered.max_allocation_bytes, clamped_size(limit));

    capabilities its;
    UMEM_TRY(add_opencl_svm(member, its));
    kind_support& fine = offered[memory_kind::fine_grain];
    fine.atomics = fine.atomics && its[memory_kind::fine_grain].atomics;
    fine = its[memory_kind::fine_grain].available ? fine : kind_support{};

    const result<std::string> profile = opencl_device_text(member, CL_DEVICE_PROFILE);
    UMEM_TRY(profile);
    const result<bool> has_long = profile.value() == "EMBEDDED_PROFILE"
                                      ? opencl_has_extension(member, "cles_khr_int64")
                                      : true;
    UMEM_TRY(has_long);
    if (!has_long.value()) {
        facts.largest_type = sizeof(cl_int16);
    }
    return {};
}

/// Adds what is known of the driver, and no query tells. Other drivers get no page protection: they
/// may copy through the host's pages, pin them again for each command, or protect them themselves.
inline result<void> opencl_add_habits(std::span<const cl_device_id> devices, opencl_facts& facts,
                                      capabilities& offered) {
    const result<std::string> vendor = opencl_platform_text(devices.front(), CL_PLATFORM_VENDOR);
    UMEM_TRY(vendor);
    const bool nvidia = vendor.value().starts_with("NVIDIA");
    facts.leaks_svm_commands = nvidia;
    facts.rect_reach = nvidia ? UINT32_MAX : SIZE_MAX;
    offered.protection = page_protection::always;
    for (cl_device_id device : devices) {
        cl_device_type type = 0;
        UMEM_TRY(opencl_device_info(device, CL_DEVICE_TYPE, type));
        if ((type & CL_DEVICE_TYPE_CPU) != 0) {
            offered.protection = std::min(offered.protection, page_protection::while_idle);
        } else if (nvidia) {
            offered.allocates_alone = true; // Or a look-up of a live pointer can miss.
            offered.reads_host_early = true;
        } else {
            offered.protection = page_protection::never;
        }
    }
    return {};
}

/// Only fine-grained and concurrent memory may be in use on two devices at once.
inline void opencl_note_turns(capabilities& offered) {
    for (const memory_kind kind : {memory_kind::coarse_grain, memory_kind::device,
                                   memory_kind::usm_host, memory_kind::usm_shared}) {
        offered[kind].devices_take_turns = !offered[kind].concurrent;
    }
}

/// Sets `facts`, and returns what all of `devices`, of which there is at least one, offer.
inline result<capabilities>
opencl_read_facts(cl_context context, std::span<const cl_device_id> devices, opencl_facts& facts) {
    std::vector<cl_device_id> members;
    UMEM_TRY(opencl_checked("clGetContextInfo",
                            opencl_info(clGetContextInfo, context, CL_CONTEXT_DEVICES, members)));
    result<capabilities> common =
        common_capabilities(devices, [&](cl_device_id device) -> result<capabilities> {
            if (std::find(members.begin(), members.end(), device) == members.end()) {
                return fail(errc::invalid_argument, "the device is not in this context");
            }
            const result<opencl_version> version = opencl_version_of(device);
            UMEM_TRY(version);
            facts.version = device == devices.front() ? version.value()
                                                      : std::min(facts.version, version.value());
            return opencl_capabilities(device, devices.size() == 1);
        });
    UMEM_TRY(common);
    capabilities& offered = common.value();
    for (cl_device_id member : members) {
        UMEM_TRY(opencl_obey_member(member, facts, offered));
    }
    UMEM_TRY(opencl_add_habits(devices, facts, offered));
    UMEM_TRY(facts.usm.load(devices.front(), offered));
    facts.has_svm = offered[memory_kind::coarse_grain].available;
    const bool copies_by_address = facts.has_svm || facts.usm.copy != nullptr;
    offered[memory_kind::staging] = {.available = copies_by_address,
                                     .concurrent = copies_by_address};
    if (devices.size() > 1) {
        opencl_note_turns(offered);
    }
    return common;
}

} // namespace umem::detail
