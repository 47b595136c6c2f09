#pragma once

#include <umem/backend/hip/backend.hpp>
#include <umem/core.hpp>

#define UMEM_DETAIL_INCLUDED_HIP
#if !defined(UMEM_SEPARATE_COMPILATION) || defined(UMEM_IMPLEMENT)
#include <umem/backend/hip/calls.hpp>
#endif

static_assert(umem::detail::has_every_policy<umem::hip>);
