// Finds out what the device under test offers to the model's programs.
#pragma once

#include "../rig.hpp"
#include "machine.hpp"

#include <umem/any_heap.hpp>

#include <optional>

namespace suite::model {

struct surveyed_machine : machine {
    surveyed_machine() {
        const device gpu = adopt_device(the_session().arguments()).value();
        for (const umem::policy_report& report : gpu.policies()) {
            add_heap(gpu, report.label, report.asked);
        }
        add_heap(gpu, "PinnedHost {.coherent = false}",
                 umem::wish{umem::policy_id::pinned_host, {.coherent = false}});
        add_heap(gpu, "DeviceOnly", std::nullopt);
        add_table(gpu, "mirrored", umem::zero_copy_mode::forbid);
        add_table(gpu, "zero-copy", umem::zero_copy_mode::require);
        ranges_change_hands = !gpu.capabilities()[umem::memory_kind::system].available &&
                              !facts::pins_registered_ranges;
        limits_slabs = strict::active() && facts::reports_allocation_limit;
        copies_block = facts::host_copies_block;
        frees_block = facts::frees_wait_for_device;
        if (strict::active() || facts::under_test == facts::driver::opencl) {
            most_threads_with_gates = SIZE_MAX;
        } else if (is_hip_hardware()) {
            most_threads_with_gates = 1;
        }
    }

    /// No wish stands for `DeviceOnly`.
    static umem::result<umem::basic_heap<backend>> make_heap(const device& gpu,
                                                             const std::optional<umem::wish>& wish,
                                                             const umem::heap_options& options) {
        const auto plain = [](auto made) -> umem::result<umem::basic_heap<backend>> {
            if (!made) {
                return made.error();
            }
            return umem::basic_heap<backend>(std::move(made).value());
        };
        return wish ? plain(umem::choose_heap(gpu, {{wish->policy, options}}))
                    : plain(umem::make_heap<umem::DeviceOnly>(gpu, options));
    }

    std::vector<std::optional<umem::wish>> heap_wishes; ///< One for each of `heaps`.
    std::vector<std::optional<umem::wish>> table_wishes;

private:
    void add_heap(const device& gpu, const std::string& label,
                  const std::optional<umem::wish>& wish) {
        if (const auto made = make_heap(gpu, wish, wish ? wish->options : umem::heap_options{})) {
            const umem::memory_plan plan = made.value().plan();
            heaps.push_back({.label = label,
                             .changes_hands = plan.changes_hands,
                             .for_host = plan.kind != umem::memory_kind::device &&
                                         plan.kind != umem::memory_kind::usm_device,
                             .for_kernels = !wish || !wish->options.copies_only});
            heap_wishes.push_back(wish);
        }
    }

    /// A device with no coarse memory has no `AutoZeroCopy` heap, but any heap can give a table.
    void add_table(const device& gpu, const std::string& label, umem::zero_copy_mode mode) {
        const umem::wish wish{umem::policy_id::auto_zero_copy, {.zero_copy = mode}};
        const bool works = static_cast<bool>(make_heap(gpu, wish, wish.options));
        if (works || mode == umem::zero_copy_mode::forbid) {
            tables.push_back({label, mode != umem::zero_copy_mode::forbid});
            table_wishes.push_back(works ? std::optional(wish) : std::nullopt);
        }
    }
};

} // namespace suite::model
