#pragma once

#include <umem/backend/level_zero/finder.hpp>
#include <umem/backend/level_zero/inspect_queue.hpp>
#include <umem/backend/level_zero/memory.hpp>

#include <span>
#include <utility>

namespace umem::detail {

/// Level Zero's driver calls. `umem::backend` says what each does.
class ze_calls : public ze_memory, public level_zero {
public:
    static result<ze_calls> open(level_zero_context context,
                                 std::span<const ze_device_handle_t> devices) {
        result<ze_facts> known = ze_read_facts(context, devices);
        UMEM_TRY(known);
        return ze_calls(std::move(known).value());
    }

    [[nodiscard]] const capabilities& offers() const { return facts().offered; }

    static level_zero_queue canonical(const level_zero_queue& queue) { return queue; }

    result<queue_traits> adopt_queue(const level_zero_queue& queue) const {
        return ze_queue_traits(queue, facts());
    }

    static std::string_view code_name(int code) { return ze_code_name(code); }

    static bool is_lost(int code, const level_zero_queue& /*idle*/) { return ze_means_lost(code); }

private:
    explicit ze_calls(ze_facts known) : ze_memory(std::move(known)) {}
};

static_assert(declares_its_calls<level_zero>);

} // namespace umem::detail
