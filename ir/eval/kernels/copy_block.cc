// The strided copy behind every slice, transpose, broadcast and pad.
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdlib>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

struct CopyLoop {
  int64_t size = 1, read = 0, write = 0;
};
using CopyLoops = absl::InlinedVector<CopyLoop, 8>;  // Outermost first; at least two.

bool is_run(const View& view, IntSpan sizes) {
  int64_t length = 1;
  for (size_t d = sizes.size(); d-- > 0; length *= sizes[d]) {
    if (sizes[d] > 1 && view.strides[d] != length) return false;
  }
  return true;
}

CopyLoops copy_loops(const View& source, const View& target, IntSpan sizes) {
  CopyLoops loops;
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] == 1) continue;
    CopyLoop loop{sizes[d], source.strides[d], target.strides[d]};
    if (!loops.empty() && loops.back().read == loop.read * loop.size &&
        loops.back().write == loop.write * loop.size) {
      loop.size *= loops.back().size;
      loops.pop_back();
    }
    loops.push_back(loop);
  }
  while (loops.size() < 2) loops.insert(loops.begin(), CopyLoop{});
  // A transpose reads along one loop and writes along another. Those two are tiled together.
  const auto reading = std::ranges::find(loops, 1, &CopyLoop::read);
  if (std::abs(loops.back().read) > 1 && reading != loops.end())
    std::rotate(reading, reading + 1, loops.end() - 1);
  return loops;
}

template <typename Word>
void copy_matrix(const Word* from, Word* to, CopyLoop rows, CopyLoop columns) {
  constexpr int64_t kTile = 16;
  const bool has_runs = columns.write == 1 && (columns.read == 0 || columns.read == 1);
  for (int64_t row = 0; has_runs && row < rows.size; ++row) {
    if (columns.read == 1) {
      std::copy_n(from + row * rows.read, columns.size, to + row * rows.write);
    } else {
      std::fill_n(to + row * rows.write, columns.size, Word{from[row * rows.read]});
    }
  }
  for (int64_t top = 0; !has_runs && top < rows.size; top += kTile) {
    for (int64_t left = 0; left < columns.size; left += kTile) {
      const int64_t right = std::min(left + kTile, columns.size);
      for (int64_t row = top; row < std::min(top + kTile, rows.size); ++row) {
        for (int64_t i = left; i < right; ++i)
          to[row * rows.write + i * columns.write] = from[row * rows.read + i * columns.read];
      }
    }
  }
}

template <typename Word>
void copy_nested(const Word* from, Word* to, CopyLoop first, std::span<const CopyLoop> rest) {
  if (rest.size() == 1) return copy_matrix(from, to, first, rest[0]);
  for (int64_t i = 0; i < first.size; ++i)
    copy_nested(from + i * first.read, to + i * first.write, rest[0], rest.subspan(1));
}

}  // namespace

void copy_block(const Literal& from, const View& source, Literal& to, const View& target,
                IntSpan sizes) {
  const int64_t elements = product(sizes);
  if (elements == 0) return;
  const int width = byte_width(from.shape().type());
  if (elements <= kLanes && is_run(source, sizes) && is_run(target, sizes)) {
    std::copy_n(&from.bytes()[source.offset * width], elements * width,
                &to.bytes()[target.offset * width]);
    return;
  }
  const CopyLoops loops = copy_loops(source, target, sizes);
  const CopyLoop first = loops[0];
  const int64_t elements_each = elements / first.size;
  with_word(width, [&]<typename Word>(Word) {
    for_each_range(
        first.size, 0.5 * static_cast<double>(elements_each), [&](int64_t begin, int64_t end) {
          copy_nested(as<Word>(from.bytes().data()) + source.offset + begin * first.read,
                      as<Word>(to.bytes().data()) + target.offset + begin * first.write,
                      {end - begin, first.read, first.write}, std::span(loops).subspan(1));
        });
  });
}

}  // namespace hlod::eval
