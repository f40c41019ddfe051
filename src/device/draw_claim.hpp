// Describes a draw so that someone else can repeat it.
#pragma once

#include <string>

namespace tessera::device {

class Core;

std::string DescribeLastDraw(Core& core);

}  // namespace tessera::device
