// Catch2 2.x has no library, so its main is compiled here, once.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
