// What an overload for a common mistake returns. No such type is ever defined, so the call does not
// compile, `requires` says so, and the compiler prints one error with the line below that explains
// it, in place of every candidate.
#pragma once

/// @cond
namespace umem::misuse {

/// It needs a conversion, so it is chosen only if the real overloads refuse the argument.
struct anything {
    anything(const auto& /*refused*/) {}
};

struct wrong_callable;  // It takes nothing or indirect_pointers, and returns the driver's status.
struct wrong_host_task; // A host task must be callable with no arguments.
struct wrong_fill_pattern; // It must be trivially copyable, of 1, 2, 4, 8, 16, 32, 64 or 128 bytes.
struct wrong_buffer_element; // It must be trivially copyable, and neither const nor volatile.
struct not_a_policy;         // A policy has a backend_type and a static plan(): see umem::policy.
struct policy_is_not_a_template; // Write make_heap<USM>(device), not make_heap<USM<Backend>>.
struct not_nameable;       // A use list takes a pointer, heap or buffer, or a container in a heap.
struct array_with_bound;   // Write make_unique<T[]>(heap, count).
struct use_without_access; // Wrap each entry in umem::read, write, read_write or discard.
struct no_default_device;  // open_default is only for the three built-in backends.

} // namespace umem::misuse
/// @endcond
