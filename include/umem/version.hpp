// The one place that states umem's version. Meson and CMake read it from here.
#pragma once

#define UMEM_VERSION_MAJOR 0
#define UMEM_VERSION_MINOR 1
#define UMEM_VERSION_PATCH 0

/// For `#if`: version 1.2.3 is 10203.
#define UMEM_VERSION (UMEM_VERSION_MAJOR * 10000 + UMEM_VERSION_MINOR * 100 + UMEM_VERSION_PATCH)

/// A string literal such as "1.2.3".
#define UMEM_VERSION_STRING                                                                        \
    UMEM_DETAIL_DOTTED(UMEM_VERSION_MAJOR, UMEM_VERSION_MINOR, UMEM_VERSION_PATCH)

// Two steps, so that the numbers are quoted and not their names.
#define UMEM_DETAIL_DOTTED(x, y, z) UMEM_DETAIL_QUOTE_DOTTED(x, y, z)
#define UMEM_DETAIL_QUOTE_DOTTED(x, y, z) #x "." #y "." #z
