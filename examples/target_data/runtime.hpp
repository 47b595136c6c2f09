// The calls that a compiler would emit for OpenMP's target directives.
#pragma once

#include "../common/opencl_program.hpp"

#include <umem/map_table.hpp>

#include <initializer_list>
#include <ranges>
#include <type_traits>

namespace mini_omp {

/// One item of a map clause.
struct item {
    umem::map type;
    const void* host;
    std::size_t bytes;
    const void* const* base_pointer = nullptr; ///< Attached to it, if set.
};

using clauses = std::initializer_list<item>;

/// map(type: object)
template <class T>
item whole(umem::map type, const T& object) {
    return {type, &object, sizeof object};
}

/// map(type: array[0:count])
template <class T>
item section(umem::map type, const T* array, std::size_t count) {
    return {type, array, count * sizeof(T)};
}

/// map(type: object.pointer[0:count]), where the object is mapped already or earlier in the list.
template <class T>
item attached(umem::map type, T* const& pointer, std::size_t count) {
    return {type, pointer, count * sizeof(T), reinterpret_cast<const void* const*>(&pointer)};
}

/// Failures throw, and leave mapped what was mapped.
class runtime {
public:
    runtime(const umem::default_device<umem::opencl>& gpu, umem::zero_copy_mode mode)
        : queue_(gpu.queue),
          heap_(umem::make_heap<umem::AutoZeroCopy>(gpu.device, {.zero_copy = mode}).value()),
          table_(umem::make_map_table(heap_).value()) {}

    [[nodiscard]] umem::zero_copy_decision zero_copy() const { return heap_.zero_copy(); }

    /// omp_target_is_present. Under zero-copy, everything is.
    [[nodiscard]] bool is_present(const void* host) const {
        return table_.device_address(host) != nullptr;
    }

    /// #pragma omp target data map(...)
    void target_data(clauses maps, std::invocable auto region) const {
        for (const item& next : maps) {
            table_.enter(queue_, next.host, next.bytes, next.type).value();
            if (next.base_pointer != nullptr) {
                table_.attach(queue_, next.base_pointer).value();
            }
        }
        region();
        for (const item& last : std::views::reverse(maps)) {
            table_.exit(queue_, last.host, last.bytes, last.type).value();
        }
    }

    /// #pragma omp target update to(...) from(...)
    void target_update(clauses motions) const {
        for (const item& next : motions) {
            table_.update(queue_, next.host, next.bytes, next.type).value();
        }
    }

    /// #pragma omp target teams loop map(...), over `iterations`. Pointers among the arguments are
    /// the host's, and the rest are firstprivate.
    void target(clauses maps, const example::kernel& body, std::size_t iterations,
                auto... arguments) const {
        const auto launch = [&](umem::indirect_pointers reached) {
            return body.launch_reaching(reached, queue_.native(), iterations,
                                        on_device(arguments)...);
        };
        target_data(maps, [&] {
            // With no use list, as attached pointers may lead to any mirror.
            queue_.submit(launch).value();
            queue_.finish().value();
        });
    }

private:
    template <class T>
    auto on_device(T argument) const {
        if constexpr (std::is_pointer_v<T>) {
            return table_.device_address(argument);
        } else {
            return argument;
        }
    }

    umem::queue<umem::opencl> queue_;
    umem::heap<umem::AutoZeroCopy<umem::opencl>> heap_;
    umem::map_table<umem::opencl> table_;
};

} // namespace mini_omp
