// The two ways in which the solver keeps its objects. Neither maps or copies anything itself.
#pragma once

#include <support/umem_memory.hpp>

#include <vector>

namespace solver {

/// Plain pointers, which the host may use after each wait. `Memory` is `support::umem_memory` or
/// `support::known_fix`.
template <class Memory>
class on_pointers {
public:
    template <class T>
    using object = T*;

    explicit on_pointers(Memory& memory) : memory_(memory) {}

    template <class T>
    T* create() {
        return static_cast<T*>(memory_.allocate(sizeof(T)));
    }

    template <class T>
    static T* address(T* pointer) {
        return pointer;
    }

    template <class T>
    static T load(const T* from) {
        return *from;
    }

    template <class T>
    static void store(T* to, const T& value) {
        *to = value;
    }

    void run(auto command) {
        memory_.submit(command);
        memory_.finish();
    }

    [[nodiscard]] cl_command_queue queue() const { return memory_.queue(); }

private:
    Memory& memory_;
};

/// Buffers, which stay on the device until a view asks for them. The view does the waiting.
class in_buffers {
public:
    template <class T>
    using object = umem::buffer<T, umem::opencl>;

    explicit in_buffers(support::umem_memory& memory) : memory_(memory) {}

    /// Keep it for as long as `run` is called, since that names it.
    template <class T>
    object<T> create() {
        object<T> made = memory_.heap().make_buffer<T>(1).value();
        uses_.push_back(umem::read_write(made));
        return made;
    }

    template <class T>
    static T* address(const object<T>& buffer) {
        return buffer.device_data();
    }

    template <class T>
    static T load(const object<T>& from) {
        return from.host(umem::access::read).value().front();
    }

    template <class T>
    static void store(const object<T>& to, const T& value) {
        to.host(umem::access::discard).value().front() = value;
    }

    void run(auto command) { memory_.submit(uses_, command); }

    [[nodiscard]] cl_command_queue queue() const { return memory_.queue(); }

private:
    support::umem_memory& memory_;
    std::vector<umem::use> uses_;
};

} // namespace solver
