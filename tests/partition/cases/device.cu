#include "partition/cases/definitions.hpp"

template struct Cases<pk::Space::device>;
