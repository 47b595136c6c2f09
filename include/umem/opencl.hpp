#pragma once

#include <umem/backend/opencl/backend.hpp>
#include <umem/device.hpp>
#include <umem/heap.hpp>
#include <umem/policy/catalog.hpp>
#include <umem/policy/device_only.hpp>
#include <umem/queue.hpp>
#include <umem/sync_guard.hpp>

static_assert(umem::policy<umem::FineGrain<umem::opencl>>);
static_assert(umem::policy<umem::CoarseGrainMapped<umem::opencl>>);
static_assert(umem::policy<umem::USM<umem::opencl>>);
static_assert(umem::policy<umem::PinnedHost<umem::opencl>>);
static_assert(umem::policy<umem::AutoZeroCopy<umem::opencl>>);
static_assert(umem::policy<umem::DeviceOnly<umem::opencl>>);
