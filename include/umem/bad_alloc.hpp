#pragma once

#include <umem/error.hpp>

#include <new>

namespace umem {

/// What an allocator or a memory resource throws when its heap has no room.
class [[gnu::visibility("default")]] bad_alloc : public std::bad_alloc {
public:
    explicit bad_alloc(const umem::error& failure) : error_(failure) {}

    [[nodiscard]] const char* what() const noexcept override { return error_.message().c_str(); }
    [[nodiscard]] const umem::error& error() const noexcept { return error_; }

private:
    umem::error error_;
};

} // namespace umem
