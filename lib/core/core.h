/* What nearly every file of the library needs. */
#ifndef CORE_CORE_H
#define CORE_CORE_H

#include "core/call.h"
#include "core/context.h"
#include "core/handle.h"
#include "core/numbers.h"
#include "core/options.h"
#include "core/parallel.h"

#endif
