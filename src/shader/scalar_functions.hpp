// Functions of single numbers, with the bits that a shader on the CPU gives. The C library's differ between machines.
#pragma once

namespace tessera::shader::scalar {

float Exp2(float x);
float Log2(float x);
float Asin(float x);
float Acos(float x);
float Atan2(float y, float x);

}  // namespace tessera::shader::scalar
