// What the manual's fragments may use without declaring it. Each backend's header here defines
// `manual::backend` first. The fragments are only compiled, so nothing needs a definition.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <vector>

namespace manual {

extern umem::default_device<backend> gpu;
extern umem::device<backend> device;
extern umem::queue<backend> queue;
extern umem::queue<backend> other_queue;
extern umem::heap<umem::CoarseGrainMapped<backend>> heap;

extern int* p;
extern float* in;
extern float* out;
extern void* to;
extern const void* from;
extern void* data;
extern std::size_t bytes;
extern std::size_t count;

/// The reader's own driver calls.
backend::status_type launch(...);

/// The reader's own handling of a driver's status.
void check(backend::status_type status);

/// Lets a fragment return whatever the reader's function would.
struct any_value {
    template <class T>
    any_value(T&& value);
};

} // namespace manual
