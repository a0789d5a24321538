// Valid modules of the shapes on which an algorithm turns quadratic or overflows the stack.
#pragma once

#include <string>

namespace hlod::test {

// `v0` is a parameter, and each of `v1` to `v<length>` applies a unary opcode to the one before.
std::string chain_module(int length, const std::string& opcode);
// `hub` is the operand of as many bitcasts.
std::string many_users_module(int users);
// The root, `wide`, is a tuple of `e0`, `e1` and so on.
std::string wide_tuple_module(int width);
// Loops within loops, which pass on a state of that width. The innermost body, `body0`, negates
// the even elements and leaves the odd ones alone.
std::string nested_loops_module(int depth, int width);
// `shared` returns its parameter, and call `c<i>` gives it `a<i>`.
std::string many_callers_module(int callers);

}  // namespace hlod::test
