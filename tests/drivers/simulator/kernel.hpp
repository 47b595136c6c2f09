// Kernels: host functions that run once for a launch, on a thread of the simulator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace simulator {

enum class access : std::uint8_t { read, write, atomic };

/// A running kernel's only way to memory. Never dereference a pointer: ask for its bytes. A request
/// that breaks a rule is a breach and gets zeroed scratch memory. Spans last until the kernel ends.
class invocation {
public:
    /// The number of work items, over all dimensions.
    [[nodiscard]] virtual std::size_t items() const = 0;

    template <class T>
    [[nodiscard]] T argument(std::size_t index) const {
        T value{};
        std::memcpy(&value, argument_bytes(index, sizeof value), sizeof value);
        return value;
    }

    template <class T>
    std::span<const T> read(const T* pointer, std::size_t count = 1) {
        return elements(pointer, count, access::read);
    }
    /// For reading too.
    template <class T>
    std::span<T> write(T* pointer, std::size_t count = 1) {
        return elements(pointer, count, access::write);
    }
    /// For std::atomic_ref. Atomic accesses do not race with each other.
    template <class T>
    T& atomic(T* pointer) {
        return elements(pointer, 1, access::atomic).front();
    }

protected:
    ~invocation() = default;

private:
    template <class T>
    std::span<T> elements(T* pointer, std::size_t count, access kind) {
        return {static_cast<T*>(reach(pointer, count * sizeof(T), kind)), count};
    }

    [[nodiscard]] virtual const void* argument_bytes(std::size_t index, std::size_t size) const = 0;
    virtual void* reach(const void* pointer, std::size_t size, access kind) = 0;
};

struct parameter {
    std::size_t size = 0;
    bool is_pointer = false; ///< A launch uses the allocation that such an argument points into.
};

inline constexpr parameter pointer_parameter{sizeof(void*), true};
template <class T>
inline constexpr parameter value_parameter{sizeof(T), false};

struct kernel {
    std::string name;
    std::vector<parameter> parameters;
    std::function<void(invocation&)> body;
};

/// Every module of every driver then holds the kernel. It replaces any earlier one of that name.
void register_kernel(kernel added);

} // namespace simulator
