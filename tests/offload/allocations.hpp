#pragma once

#include <cstdint>

/// How often any thread of this program has called a form of `operator new`.
std::int64_t calls_of_new();
