#pragma once

#include <umem/backend/opencl/backend.hpp>
#include <umem/core.hpp>

#define UMEM_DETAIL_INCLUDED_OPENCL
#if !defined(UMEM_SEPARATE_COMPILATION) || defined(UMEM_IMPLEMENT)
#include <umem/backend/opencl/calls.hpp>
#endif

static_assert(umem::detail::has_every_policy<umem::opencl>);
