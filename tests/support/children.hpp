// The processes that a test has started.
#pragma once

#include <sys/wait.h>

#include "support/eventually.hpp"

namespace tessera::test {

/// Not even a zombie. One that has been killed can take a moment to go.
inline bool NoChildIsLeft() {
    return Eventually([] {
        siginfo_t child{};
        return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == -1;
    });
}

}  // namespace tessera::test
