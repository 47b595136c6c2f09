#pragma once

#include <umem/backend/level_zero/backend.hpp>
#include <umem/core.hpp>

#define UMEM_DETAIL_INCLUDED_LEVEL_ZERO
#if !defined(UMEM_SEPARATE_COMPILATION) || defined(UMEM_IMPLEMENT)
#include <umem/backend/level_zero/calls.hpp>
#endif

static_assert(umem::detail::has_every_policy<umem::level_zero>);
