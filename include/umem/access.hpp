#pragma once

#include <cstdint>

namespace umem {

/// What work or a view does with memory. A raw block changes hands in the same way under each.
///
/// It is used as an enumeration is. `access::read` has a type of its own, so that a view opened
/// with it can be const.
class access {
public:
    enum class mode : std::uint8_t { read, write, read_write, discard };
    struct read_only;

    static const read_only read;
    static const access write; ///< It keeps what it does not overwrite.
    static const access read_write;
    static const access discard; ///< It writes, and a buffer's earlier contents may be lost.

    constexpr access() = default;
    constexpr explicit access(mode chosen) : mode_(chosen) {}
    constexpr operator mode() const { return mode_; }

private:
    mode mode_ = mode::read;
};

/// The type of `access::read`.
struct access::read_only : access {};

inline constexpr access::read_only access::read{};
inline constexpr access access::write{mode::write};
inline constexpr access access::read_write{mode::read_write};
inline constexpr access access::discard{mode::discard};

} // namespace umem
