#pragma once

#include <umem/backend/hip/stand_ins.hpp>
#include <umem/backend/hip/streams.hpp>
#include <umem/backend/system_memory.hpp>

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// The HIP calls that differ by the kind of memory. Thread-safe.
class hip_memory : public hip_streams {
public:
    hip_memory(std::span<const int> devices, int runtime_version, bool migrates,
               std::size_t pitch_limit)
        : hip_streams(devices, runtime_version), migrates_(migrates), pitch_limit_(pitch_limit) {}

    driver_status allocate(allocation& memory, hipStream_t /*own*/) const {
        if (memory.kind == memory_kind::system) {
            return allocate_system(memory, hipErrorOutOfMemory);
        }
        const memory_kind kind = source_of(memory.kind);
        const driver_status made = run(hip_call::often_fails, [&]() -> driver_status {
            if (is_device_only(kind)) {
                return {"hipMalloc", hipMalloc(&memory.base, memory.bytes)};
            }
            return is_managed(kind) ? allocate_managed(memory, kind)
                                    : allocate_host(memory, kind != memory_kind::noncoherent_host);
        });
        return is_managed(kind) && is_capture_refusal(made.code) ? allocate_stand_in(memory, kind)
                                                                 : made;
    }

    void free(const allocation& memory, hipStream_t /*own*/) const {
        if (memory.kind == memory_kind::system) {
            free_system(memory);
            return;
        }
        const memory_kind kind = source_of(memory.kind);
        const bool pinned =
            is_managed(kind) ? stand_ins_->remove(memory.base) : !is_device_only(kind);
        run(hip_call::ordinary, [&] {
            return pinned ? driver_status{"hipHostFree", hipHostFree(memory.base)}
                          : driver_status{"hipFree", hipFree(memory.base)};
        });
    }

    /// It pins the exact bytes. With whole pages, a copy of the caller's other data that began in
    /// one of them and ran past it would be refused.
    driver_status pin(void* host, std::size_t bytes, void*& on_device) const {
        return run(hip_call::often_fails, [&]() -> driver_status {
            const driver_status unknown =
                hip_on_nvidia ? driver_status{} : require_unknown(host, bytes);
            if (unknown.code != 0) {
                return unknown;
            }
            hipError_t code =
                hipHostRegister(host, bytes, hipHostRegisterPortable | hipHostRegisterMapped);
            if (code != hipSuccess) {
                return {"hipHostRegister", code};
            }
            code = hipHostGetDevicePointer(&on_device, host, 0);
            if (code != hipSuccess) {
                static_cast<void>(hipHostUnregister(host));
            }
            return {"hipHostGetDevicePointer", code};
        });
    }

    driver_status unpin(void* host) const {
        return run(hip_call::ordinary,
                   [&] { return driver_status{"hipHostUnregister", hipHostUnregister(host)}; });
    }

    /// AMD's prefetch blocks until the stream has reached it. Pages that it skips move on demand.
    driver_status map(hipStream_t stream, void* pointer, std::size_t bytes, hip_events after,
                      hipEvent_t& done) const {
        return enqueue(stream, after, &done, [&](int /*device*/) {
            return is_prompt(stream) ? prefetch(stream, pointer, bytes, hipCpuDeviceId)
                                     : driver_status{};
        });
    }

    driver_status unmap(hipStream_t stream, void* pointer, std::size_t bytes, hip_events after,
                        hipEvent_t& done) const {
        return enqueue(stream, after, &done, [&](int device) {
            // With several devices, this stream does not say which will use it.
            return is_prompt(stream) && devices().size() == 1
                       ? prefetch(stream, pointer, bytes, device)
                       : driver_status{};
        });
    }

    driver_status copy(hipStream_t stream, const operand& to, const operand& from,
                       std::size_t bytes, hip_events after, hipEvent_t* done) const {
        return enqueue(stream, after, done, [&](int /*device*/) -> driver_status {
            return {"hipMemcpyAsync",
                    hipMemcpyAsync(to.pointer, from.pointer, bytes, hipMemcpyDefault, stream)};
        });
    }

    /// In a capture, AMD refuses `memPitch` itself.
    [[nodiscard]] bool can_copy_rows(const operand& to, const operand& from) const {
        return to.pitch < pitch_limit_ && from.pitch < pitch_limit_;
    }

    driver_status copy_rows(hipStream_t stream, const operand& to, const operand& from,
                            std::size_t row_bytes, std::size_t rows) const {
        return enqueue(stream, {}, nullptr, [&](int /*device*/) -> driver_status {
            return {"hipMemcpy2DAsync",
                    hipMemcpy2DAsync(to.pointer, to.pitch, from.pointer, from.pitch, row_bytes,
                                     rows, hipMemcpyDefault, stream)};
        });
    }

    driver_status fill(hipStream_t stream, const operand& to, std::span<const std::byte> pattern,
                       std::size_t bytes) const {
        return enqueue(stream, {}, nullptr, [&](int device) -> driver_status {
            if (pattern.size() == 1) {
                return {
                    "hipMemsetAsync",
                    hipMemsetAsync(to.pointer, std::to_integer<int>(pattern[0]), bytes, stream)};
            }
            // On NVIDIA these are calls of the driver API, for which a new thread has no context.
            static_cast<void>(hip_on_nvidia ? hipSetDevice(device) : hipSuccess);
            const auto target = reinterpret_cast<hipDeviceptr_t>(to.pointer);
            if (pattern.size() == 2) {
                return {
                    "hipMemsetD16Async",
                    hipMemsetD16Async(target, word_of<std::uint16_t>(pattern), bytes / 2, stream)};
            }
            return {"hipMemsetD32Async",
                    hipMemsetD32Async(target, word_of<int>(pattern), bytes / 4, stream)};
        });
    }

    /// A graph cannot hold a prefetch.
    driver_status migrate(hipStream_t stream, const operand& at, std::size_t bytes,
                          location to) const {
        if (!is_managed(at.kind)) {
            return {};
        }
        return enqueue(stream, {}, nullptr, [&](int device) {
            bool capturing = false;
            const driver_status asked = hip_is_capturing(stream, capturing);
            return asked.code != 0 || capturing
                       ? asked
                       : prefetch(stream, at.pointer, bytes,
                                  to == location::host ? hipCpuDeviceId : device);
        });
    }

    driver_status advise(hipStream_t stream, const operand& at, std::size_t bytes,
                         hipMemoryAdvise advice) const {
        if (!is_managed(at.kind) || !takes_hints(at.pointer)) {
            return {};
        }
        return enqueue(stream, {}, nullptr, [&](int device) {
            return driver_status{"hipMemAdvise", hipMemAdvise(at.pointer, bytes, advice, device)};
        });
    }

private:
    static bool is_managed(memory_kind kind) {
        return kind == memory_kind::coarse_grain || kind == memory_kind::usm_shared;
    }

    /// One device's own memory is out of the others' reach, unless the caller has made them peers.
    [[nodiscard]] memory_kind source_of(memory_kind kind) const {
        if (kind != memory_kind::device || devices().size() == 1) {
            return kind;
        }
        return migrates_ ? memory_kind::coarse_grain : memory_kind::usm_host;
    }

    template <class Word>
    static Word word_of(std::span<const std::byte> pattern) {
        Word word{};
        std::memcpy(&word, pattern.data(), sizeof word);
        return word;
    }

    static driver_status allocate_host(allocation& memory, bool is_coherent) {
        // On NVIDIA both flags are 0, and all pinned memory is coherent.
        constexpr unsigned coherent = hipHostMallocCoherent;
        constexpr unsigned cached = hipHostMallocNonCoherent;
        const unsigned flags =
            hipHostMallocPortable | hipHostMallocMapped | (is_coherent ? coherent : cached);
        return {"hipHostMalloc", hipHostMalloc(&memory.base, memory.bytes, flags)};
    }

    driver_status allocate_stand_in(allocation& memory, memory_kind kind) const {
        return stand_ins_->add(memory, [&] {
            return run(hip_call::often_fails,
                       [&] { return allocate_host(memory, kind == memory_kind::usm_shared); });
        });
    }

    /// AMD pins memory a second time without complaint. Unpinning then takes away the caller's own
    /// registration, or frees the caller's allocation.
    static driver_status require_unknown(void* host, std::size_t bytes) {
        for (std::size_t offset : {std::size_t{0}, bytes - 1}) {
            void* known = nullptr;
            const hipError_t code =
                hipHostGetDevicePointer(&known, static_cast<std::byte*>(host) + offset, 0);
            if (code == hipSuccess) {
                return {"hipHostRegister", hipErrorHostMemoryAlreadyRegistered};
            }
            if (code != hipErrorInvalidValue) {
                return {"hipHostGetDevicePointer", code};
            }
        }
        return {};
    }

    driver_status allocate_managed([[maybe_unused]] allocation& memory,
                                   [[maybe_unused]] memory_kind kind) const {
#if UMEM_HIP_ON_NVIDIA
        return {"hipMallocManaged", hipErrorNotSupported};
#else
        const hipError_t code = hipMallocManaged(&memory.base, memory.bytes, hipMemAttachGlobal);
        if (code == hipSuccess && kind == memory_kind::coarse_grain && migrates_) {
            // Without the advice it is only slower, and freeing it would wait for the device.
            static_cast<void>(hipMemAdvise(memory.base, memory.bytes, hipMemAdviseSetCoarseGrain,
                                           devices().front()));
        }
        return {"hipMallocManaged", code};
#endif
    }

    [[nodiscard]] bool takes_hints(const void* pointer) const {
        return migrates_ && !stand_ins_->contains(pointer);
    }

    /// AMD runs prefetches on its one thread for callbacks. Behind a hold's, a prefetch would wait
    /// for the host task, which may be waiting for umem's lock, or be the caller.
    driver_status prefetch(hipStream_t stream, void* pointer, std::size_t bytes, int to) const {
        return {"hipMemPrefetchAsync", takes_hints(pointer) && !has_holds()
                                           ? hipMemPrefetchAsync(pointer, bytes, to, stream)
                                           : hipSuccess};
    }

    bool migrates_;
    std::size_t pitch_limit_;
    std::unique_ptr<hip_stand_ins> stand_ins_ = std::make_unique<hip_stand_ins>();
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
