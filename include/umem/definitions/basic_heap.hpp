#pragma once

#include <umem/basic_heap.hpp>
#include <umem/detail/buffer/lifetime.hpp>
#include <umem/detail/growth/reserve.hpp>
#include <umem/detail/observe/label.hpp>
#include <umem/detail/ordering/regain.hpp>
#include <umem/detail/registration.hpp>

namespace umem {

template <backend Backend>
result<void*> basic_heap<Backend>::allocate(std::size_t bytes, call_site where) const {
    return allocate(bytes, detail::default_alignment(bytes), where);
}

template <backend Backend>
result<void*> basic_heap<Backend>::allocate(std::size_t bytes, std::size_t alignment,
                                            call_site where) const {
    const detail::placement placed = try_allocate(bytes, alignment);
    if (placed.is_ready()) [[likely]] {
        return placed.address;
    }
    return finish_allocation(bytes, alignment, placed, where);
}

template <backend Backend>
result<void> basic_heap<Backend>::deallocate(void* pointer, call_site where) const {
    if (try_deallocate(pointer, where)) [[likely]] {
        return {};
    }
    return explain_refused_free(pointer);
}

template <backend Backend>
result<void*> basic_heap<Backend>::allocate_on(const queue<Backend>& on, std::size_t bytes,
                                               call_site where) const {
    return allocate_on(on, bytes, detail::default_alignment(bytes), where);
}

template <backend Backend>
result<void*> basic_heap<Backend>::allocate_on(const queue<Backend>& on, std::size_t bytes,
                                               std::size_t alignment, call_site where) const {
    return handle_.run("heap::allocate_on", [&](auto& owner, auto& state) -> result<void*> {
        UMEM_TRY(require_same_device(on));
        return detail::allocate_on(owner, state, *on.handle_.get(), bytes, alignment, where);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::deallocate_on(const queue<Backend>& on, void* pointer,
                                                call_site where) const {
    return handle_.run("heap::deallocate_on", [&](auto& owner, auto& state) -> result<void> {
        UMEM_TRY(require_same_device(on));
        return detail::deallocate_on(owner, state, *on.handle_.get(), pointer, where);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::set_label(const void* pointer, std::string_view label) const {
    return handle_.run("heap::set_label", [&](auto& owner, auto& state) {
        return detail::label_block(owner, state, pointer, label);
    });
}

template <backend Backend>
result<void*> basic_heap<Backend>::register_range(void* pointer, std::size_t bytes) const {
    return handle_.run_locked("heap::register_range", [&](auto& owner, auto& lock, auto& state) {
        return detail::register_range(owner, lock, state, pointer, bytes);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::unregister_range(void* pointer) const {
    return handle_.run_locked("heap::unregister_range", [&](auto& owner, auto& lock, auto& state) {
        return detail::unregister_range(owner, lock, state, pointer);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::reserve(std::size_t bytes, std::size_t block_bytes) const {
    return handle_.run_locked("heap::reserve", [&](auto& owner, auto& lock, auto& state) {
        return detail::reserve(owner, lock, state, bytes, block_bytes);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::trim() const {
    return handle_.run_locked("heap::trim",
                              [](auto& owner, auto& lock, auto& state) -> result<void> {
                                  UMEM_TRY(owner.calls.require_open());
                                  UMEM_TRY(owner.require_outside_callable("trim"));
                                  state.kept_bytes = 0;
                                  for (const auto& part : state.relatives()) {
                                      UMEM_TRY(detail::trim(owner, lock, *part));
                                  }
                                  return detail::tidy(owner, lock, detail::stall::always);
                              });
}

template <backend Backend>
heap_stats basic_heap<Backend>::stats() const {
    const auto measured = handle_.run_locked("heap::stats", [](auto& owner, auto&, auto& state) {
        heap_stats total;
        for (state_type* part : state.family->members) {
            if (owner.calls.is_open()) {
                detail::fits_in_memory([&] { detail::release_finished(owner, *part); });
            }
            total += detail::measure(*part);
        }
        return result<heap_stats>(total);
    });
    return measured ? measured.value() : heap_stats{};
}

template <backend Backend>
memory_kind basic_heap<Backend>::kind() const noexcept {
    return pool() != nullptr ? pool()->kind : memory_kind{};
}

template <backend Backend>
bool basic_heap<Backend>::regain(const void* object) const noexcept {
    return detail::regain(*handle_.device(), *handle_.get(), object);
}

template <backend Backend>
memory_plan basic_heap<Backend>::plan() const {
    return pool() != nullptr ? handle_.get()->plan : memory_plan{};
}

template <backend Backend>
remap_decision basic_heap<Backend>::remap() const {
    return detail::decide_remap(owner().capabilities(), plan(), options());
}

template <backend Backend>
heap_options basic_heap<Backend>::options() const {
    return pool() != nullptr ? handle_.get()->options : heap_options{};
}

template <backend Backend>
auto basic_heap<Backend>::make(const char* call, const device<Backend>& owner,
                               const heap_options& options,
                               detail::function_ref<result<memory_plan>(const capabilities&)> plan)
    -> result<basic_heap> {
    return detail::run_locked(
        owner.handle_, call, [&](auto& state, auto& lock) -> result<basic_heap> {
            const result<memory_plan> planned = plan(state.calls.offers());
            if (!planned) {
                return detail::with_alternatives<Backend>(planned.error(), state.calls.offers());
            }
            const result<state_type*> added =
                detail::add_heap(state, lock, planned.value(), options);
            UMEM_TRY(added);
            return basic_heap({owner.handle_, *added.value()});
        });
}

template <backend Backend>
detail::block_pool* basic_heap<Backend>::pool() const noexcept {
    return handle_.get();
}

template <backend Backend>
detail::placement basic_heap<Backend>::try_allocate(std::size_t bytes,
                                                    std::size_t alignment) const {
    return pool() != nullptr
               ? detail::try_allocate(*handle_.device(), *handle_.get(), bytes, alignment)
               : detail::placement{};
}

template <backend Backend>
bool basic_heap<Backend>::try_deallocate(void* pointer, call_site where) const {
    return pool() != nullptr &&
           detail::try_deallocate(*handle_.device(), *handle_.get(), pointer, where);
}

template <backend Backend>
result<void*> basic_heap<Backend>::finish_allocation(std::size_t bytes, std::size_t alignment,
                                                     detail::placement placed,
                                                     call_site where) const {
    return handle_.run("heap::allocate", [&](auto& owner, auto& state) {
        return detail::finish_allocation(owner, state, bytes, alignment, placed, where);
    });
}

template <backend Backend>
result<void> basic_heap<Backend>::explain_refused_free(void* pointer) const {
    return handle_.run("heap::deallocate", [&](auto& owner, auto& state) {
        return detail::explain_refused_free(owner, state, pointer);
    });
}

template <backend Backend>
result<detail::buffer_state<Backend>*>
basic_heap<Backend>::make_untyped_buffer(std::size_t count, std::size_t element_bytes,
                                         std::size_t element_alignment, call_site where) const {
    return handle_.run("heap::make_buffer", [&](auto& owner, auto& state) {
        return detail::make_buffer(owner, state, count, element_bytes, element_alignment, where);
    });
}

} // namespace umem
