// Memory with a host copy and a device copy behind one address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace strict {

enum class view : std::uint8_t {
    host,
    device,
    decoy, ///< Zeros, which tell afterwards whether anything touched them.
};

/// A run of pages from one process-wide arena: a single sparse memory file, so that any number of
/// runs costs one descriptor and few kernel mappings. Addresses are reused as late as possible.
class twin_pages {
public:
    static constexpr std::size_t arena_size = std::size_t{16} << 30;

    /// Returns null if the arena is full.
    static std::unique_ptr<twin_pages> create(std::size_t bytes);
    /// The arena's first address. No pointer outside it has ever been allocated.
    static std::uintptr_t arena_start();
    /// An mprotect within one run of pages that `show` cannot lose, and that closes nothing under
    /// a running kernel. Needs no lock.
    static int protect(void* begin, std::size_t bytes, int protection);

    twin_pages(const twin_pages&) = delete;
    twin_pages& operator=(const twin_pages&) = delete;
    ~twin_pages();

    /// The address that the application and its kernels use.
    [[nodiscard]] std::byte* address() const;
    /// Private addresses, which reach one copy whatever is shown.
    [[nodiscard]] std::byte* host_copy() const;
    [[nodiscard]] std::byte* device_copy() const;

    /// Chooses, atomically for other threads, what lies at address().
    void show(view wanted);
    [[nodiscard]] bool decoy_touched() const;

    /// From now on `show` keeps the pages that the application has closed with mprotect, which
    /// costs it a read of /proc/self/maps. They are open while the device copy is shown, since
    /// kernels use the same address.
    void keep_protection() { keeps_protection_ = true; }
    /// Always false without `keep_protection`.
    [[nodiscard]] bool has_closed_pages() const { return !closed_runs().empty(); }

private:
    twin_pages(std::size_t offset, std::size_t size) : offset_{offset}, size_{size} {}

    [[nodiscard]] std::vector<std::span<std::byte>> closed_runs() const;
    void place(std::span<std::byte> part, long protection) const;

    std::size_t offset_;
    std::size_t size_;
    view shown_ = view::host;
    bool keeps_protection_ = false;
};

} // namespace strict
