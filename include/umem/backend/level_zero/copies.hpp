// Plain and region copies, kept clear of the regions that Intel's driver gets wrong.
#pragma once

#include <umem/backend/level_zero/api.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace umem::detail {

/// Some drivers before this version ignore where in its allocation a copy engine's region starts.
inline constexpr std::uint32_t ze_regions_since = ZE_MAKE_VERSION(1, 4);

/// How many bytes from `side` on a region can span. A copy engine is given the offset within the
/// allocation in 32 bits.
inline std::size_t ze_region_reach(const operand& side) {
    const std::size_t offset =
        side.kind == memory_kind::system
            ? 0
            : static_cast<std::size_t>(static_cast<std::byte*>(side.pointer) -
                                       static_cast<std::byte*>(side.allocation_base));
    return UINT32_MAX - std::min<std::size_t>(offset, UINT32_MAX);
}

inline driver_status ze_copy_region(ze_command_list_handle_t list, const operand& to,
                                    const operand& from, std::size_t row_bytes, std::size_t rows,
                                    ze_event_handle_t signal) {
    ze_copy_region_t region{};
    region.width = static_cast<std::uint32_t>(row_bytes);
    region.height = static_cast<std::uint32_t>(rows);
    const auto pitch_of = [&](const operand& side) {
        return static_cast<std::uint32_t>(rows == 1 ? row_bytes : side.pitch);
    };
    return {"zeCommandListAppendMemoryCopyRegion",
            zeCommandListAppendMemoryCopyRegion(list, to.pointer, &region, pitch_of(to), 0,
                                                from.pointer, &region, pitch_of(from), 0, signal, 0,
                                                nullptr)};
}

/// Intel's driver makes a small plain copy of ordinary memory on the CPU, once the list has
/// drained. With `avoids_blocking`, that is a region of one row instead.
inline driver_status ze_copy(ze_command_list_handle_t list, const operand& to, const operand& from,
                             std::size_t bytes, ze_event_handle_t signal, bool avoids_blocking) {
    constexpr std::size_t most_on_the_cpu = std::size_t{4} << 20;
    if (avoids_blocking &&
        bytes <= std::min({most_on_the_cpu, ze_region_reach(to), ze_region_reach(from)})) {
        return ze_copy_region(list, to, from, bytes, 1, signal);
    }
    return {
        "zeCommandListAppendMemoryCopy",
        zeCommandListAppendMemoryCopy(list, to.pointer, from.pointer, bytes, signal, 0, nullptr)};
}

/// Ordinary memory with gaps goes row by row: the driver may pin only width times height bytes.
inline driver_status ze_copy_rows(ze_command_list_handle_t list, operand to, operand from,
                                  std::size_t row_bytes, std::size_t rows) {
    const auto most_rows = [&](const operand& side) -> std::size_t {
        const bool has_gaps = side.kind == memory_kind::system && side.pitch != row_bytes;
        return has_gaps ? 1 : std::max<std::size_t>(ze_region_reach(side) / side.pitch, 1);
    };
    for (;;) {
        const std::size_t now = std::min({rows, most_rows(to), most_rows(from)});
        const driver_status outcome = now > 1
                                          ? ze_copy_region(list, to, from, row_bytes, now, nullptr)
                                          : ze_copy(list, to, from, row_bytes, nullptr, true);
        rows -= now;
        if (outcome.code != 0 || rows == 0) {
            return outcome;
        }
        for (operand* side : {&to, &from}) {
            side->pointer = static_cast<std::byte*>(side->pointer) + (now * side->pitch);
        }
    }
}

} // namespace umem::detail
