// The commands that a list takes.
#include "devices.hpp"
#include "kernels.hpp"
#include "lists.hpp"

#include <simulator/memory.hpp>

#include <bit>

namespace strict::level_zero {
namespace {

using list_handle = ze_command_list_handle_t;
using event_handle = ze_event_handle_t;

step make_step(simulator::work what, event_handle signal, std::uint32_t count,
               const event_handle* waits) {
    if (count != 0 && waits == nullptr) {
        throw refusal{ZE_RESULT_ERROR_INVALID_SIZE};
    }
    return {.what = std::move(what), .signal = signal, .waits = {waits, waits + count}};
}

/// With a wait list, a barrier does not wait for the commands before it.
ze_result_t barrier(list_handle on, event_handle signal, std::uint32_t count, event_handle* waits) {
    step added = make_step(simulator::marker{}, signal, count, waits);
    added.after_earlier = count == 0;
    added.before_later = true;
    const ze_result_t result = find<list>(on)->append(std::move(added));
    ++(signal != nullptr ? state().counts.markers : state().counts.barriers);
    return result;
}

ze_result_t wait_on_events(list_handle on, std::uint32_t count, event_handle* waits) {
    step added = make_step(simulator::marker{}, nullptr, count, waits);
    added.before_later = true;
    return find<list>(on)->append(std::move(added));
}

/// Nothing in the specification orders this after the commands before it.
ze_result_t signal_event(list_handle on, event_handle signal) {
    return find<list>(on)->append({.signal = signal});
}

ze_result_t copy(list_handle on, void* target, const void* source, std::size_t size,
                 event_handle signal, std::uint32_t count, event_handle* waits) {
    return find<list>(on)->append(
        make_step(simulator::copy{target, source, size}, signal, count, waits));
}

std::size_t offset_of(const ze_copy_region_t& region, simulator::pitches pitches) {
    const std::size_t slices = region.depth != 0 ? region.originZ : 0;
    return region.originX + region.originY * pitches.row + slices * pitches.slice;
}

/// The specification allows these regions, but Intel's driver copies the wrong bytes.
void check_region_side(const list& on, const void* start, const ze_copy_region_t& region,
                       std::uint32_t pitch) {
    const simulator::allocation_ptr holder = simulator::find_allocation(start);
    if (!holder) {
        if (region.height > 1 && pitch > region.width) {
            complain(breach_kind::unsupported, "has rows of ordinary memory with gaps between");
        }
        return;
    }
    const auto offset =
        static_cast<std::size_t>(static_cast<const std::byte*>(start) - holder->base);
    const std::size_t most = api_minor_version() < 4 ? 0 : UINT32_MAX;
    if (offset > most && !group_of(on.where.device, on.ordinal).computes) {
        complain(breach_kind::unsupported, "gives a copy engine a region ", offset,
                 " bytes into its allocation");
    }
}

ze_result_t copy_region(list_handle on, void* target, const ze_copy_region_t* to,
                        std::uint32_t target_row, std::uint32_t target_slice, const void* source,
                        const ze_copy_region_t* from, std::uint32_t source_row,
                        std::uint32_t source_slice, event_handle signal, std::uint32_t count,
                        event_handle* waits) {
    if (to->width != from->width || to->height != from->height || to->depth != from->depth) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call,
               "was given regions of two sizes");
    }
    check_region_side(*find<list>(on), target, *to, target_row);
    check_region_side(*find<list>(on), source, *from, source_row);
    const simulator::pitches target_pitches{target_row, target_slice};
    const simulator::pitches source_pitches{source_row, source_slice};
    const simulator::copy what{
        .target = static_cast<std::byte*>(target) + offset_of(*to, target_pitches),
        .source = static_cast<const std::byte*>(source) + offset_of(*from, source_pitches),
        .width = to->width,
        .rows = to->height,
        .slices = std::max(to->depth, 1U),
        .target_pitches = target_pitches,
        .source_pitches = source_pitches};
    return find<list>(on)->append(make_step(what, signal, count, waits));
}

ze_result_t fill(list_handle on, void* target, const void* pattern, std::size_t pattern_size,
                 std::size_t size, event_handle signal, std::uint32_t count, event_handle* waits) {
    const auto found = find<list>(on);
    const std::size_t longest = group_of(found->where.device, found->ordinal).max_fill_pattern;
    if (!std::has_single_bit(pattern_size) || pattern_size > longest || size % pattern_size != 0 ||
        std::bit_cast<std::uintptr_t>(target) % pattern_size != 0) {
        refuse(ZE_RESULT_ERROR_INVALID_SIZE, breach_kind::bad_fill_pattern, "has a pattern of ",
               pattern_size, " bytes for ", size, " bytes at ", target, "; the group takes ",
               longest);
    }
    const auto* bytes = static_cast<const std::byte*>(pattern);
    return found->append(make_step(simulator::fill{target, size, {bytes, bytes + pattern_size}},
                                   signal, count, waits));
}

ze_result_t prefetch(list_handle on, const void* start, std::size_t size) {
    return find<list>(on)->append({.what = simulator::prefetch{start, size}});
}

ze_result_t advise(list_handle on, ze_device_handle_t device, const void* start, std::size_t size,
                   ze_memory_advice_t /*advice*/) {
    const auto found = find<list>(on);
    // Legal, but never what a caller means that can ask the list for its device.
    if (device_index(device) != found->where.device && api_minor_version() >= 9) {
        complain(breach_kind::invalid_call, "names another device than the list's");
    }
    validate({.what = simulator::prefetch{start, size}}, found->where);
    return found->append({});
}

ze_result_t launch(list_handle on, ze_kernel_handle_t launched, const ze_group_count_t* groups,
                   event_handle signal, std::uint32_t count, event_handle* waits) {
    const auto found = find<list>(on);
    if (!group_of(found->where.device, found->ordinal).computes) {
        refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, breach_kind::unsupported,
               "was given a list of a copy-only group");
    }
    step added = make_step(find<kernel>(launched)->launch_of(*groups), signal, count, waits);
    added.launched = launched;
    return found->append(std::move(added));
}

} // namespace

void install_appends(ze_command_list_dditable_t& table) {
    STRICT_ZE_CALL(CommandList, AppendBarrier, barrier, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendWaitOnEvents, wait_on_events, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendSignalEvent, signal_event, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendMemoryCopy, copy, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendMemoryCopyRegion, copy_region, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendMemoryFill, fill, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendMemoryPrefetch, prefetch, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendMemAdvise, advise, fallible, one);
    STRICT_ZE_CALL(CommandList, AppendLaunchKernel, launch, fallible, one);
}

} // namespace strict::level_zero
