#pragma once

#include <umem/detail/device_choice.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/state/handle.hpp>
#include <umem/open_default.hpp>

namespace umem::detail {

template <backend Backend>
result<default_device<Backend>> opener<Backend>::open(std::string_view wanted)
    requires is_built_in<Backend>
{
    return public_call("open_default", [&]() -> result<default_device<Backend>> {
        const auto chosen = choose_device<Backend>(wanted);
        UMEM_TRY(chosen);
        own_handles<Backend> made{.id = chosen.value().id};
        on_exit undo([&] { made.destroy(); });
        UMEM_TRY(device_finder<Backend>::create(chosen.value(), made.context, made.queue));
        const result<device<Backend>> owner = device<Backend>::adopt(made.context, made.id);
        UMEM_TRY(owner);
        internals::handle_of(owner.value())->owned = made;
        undo.cancel();
        const result<queue<Backend>> first = owner.value().adopt(made.queue);
        UMEM_TRY(first);
        return default_device<Backend>{owner.value(), first.value(), made.context, made.id};
    });
}

} // namespace umem::detail
