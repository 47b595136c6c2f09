#pragma once

#include <umem/backend/level_zero/finder.hpp>
#include <umem/backend/level_zero/inspect_queue.hpp>
#include <umem/backend/level_zero/memory.hpp>

#include <span>
#include <utility>

namespace umem {

/// The Level Zero backend, for API 1.4 and later. `umem::backend` says what each call does.
/// Thread-safe, except that one thread at a time may name an immediate list.
class level_zero : public detail::ze_memory {
public:
    using context_type = level_zero_context;
    using device_type = ze_device_handle_t;
    using queue_type = level_zero_queue;
    using event_type = ze_event_handle_t;
    using status_type = ze_result_t;
    using advice_type = ze_memory_advice_t;

    static constexpr driver_traits traits{.maps = map_style::ordering};

    static result<level_zero> open(level_zero_context context,
                                   std::span<const ze_device_handle_t> devices) {
        result<detail::ze_facts> known = detail::ze_read_facts(context, devices);
        UMEM_TRY(known);
        return level_zero(std::move(known).value());
    }

    [[nodiscard]] const capabilities& offers() const { return facts().offered; }

    static level_zero_queue canonical(const level_zero_queue& queue) { return queue; }

    result<queue_traits> adopt_queue(const level_zero_queue& queue) const {
        return detail::ze_queue_traits(queue, facts());
    }

    static std::string_view code_name(int code) { return detail::ze_code_name(code); }

    static bool is_lost(int code, const level_zero_queue& /*idle*/) {
        return detail::ze_means_lost(code);
    }

private:
    explicit level_zero(detail::ze_facts known) : ze_memory(std::move(known)) {}
};

static_assert(backend<level_zero> && residency_backend<level_zero>);

} // namespace umem
