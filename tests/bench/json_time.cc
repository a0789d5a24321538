// Times our JSON and UTF-8 code beside the libraries that could replace it.
#include <utf8.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string>

#include "protocol/json.h"
#include "support/unicode.h"

namespace {

using hlod::Json;
using Library = nlohmann::ordered_json;
using Work = std::function<size_t()>;

double best_milliseconds(const Work& work) {
  double best = 1e9;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    [[maybe_unused]] const volatile size_t kept = work();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
  }
  return best;
}

void compare(const char* what, const Work& ours, const Work& library) {
  const double a = best_milliseconds(ours), b = best_milliseconds(library);
  std::printf("%-36s ours %7.2f ms, library %7.2f ms, %5.1fx\n", what, a, b, b / a);
}

constexpr int kPositions = 100'000;

size_t our_positions() {
  Json::Array list;
  for (int i = 0; i < kPositions; ++i) list.emplace_back().set("line", i).set("character", 2);
  return Json(std::move(list)).dump().size();
}

size_t library_positions() {
  Library list;
  for (int i = 0; i < kPositions; ++i) {
    Library& position = list.emplace_back();
    position["line"] = i;
    position["character"] = 2;
  }
  return list.dump().size();
}

size_t library_utf16_size(const std::string& text) {
  size_t units = 0;
  for (auto at = text.begin(); at != text.end();) {
    units += utf8::next(at, text.end()) > 0xFFFF ? 2 : 1;
  }
  return units;
}

}  // namespace

int main() {
  std::string text;
  while (text.size() < size_t{10} << 20) {
    text += "  %add.12 = f32[8,128]{1,0} add(%x.10, %y.11), metadata={op_name=\"jit(f)/add\"}\n";
  }
  const Json ours = Json::Object{{"text", text}};
  const std::string message = ours.dump();
  const Library library = Library::parse(message);
  compare(
      "read a module of 10 MiB", [&] { return size_t{Json::parse(message).is_null()}; },
      [&] { return Library::parse(message).size(); });
  compare(
      "write it", [&] { return ours.dump().size(); }, [&] { return library.dump().size(); });
  compare("build and write 100,000 positions", our_positions, library_positions);
  compare(
      "check 10 MiB of UTF-8", [&] { return size_t{hlod::is_utf8(text)}; },
      [&] { return size_t{utf8::is_valid(text.begin(), text.end())}; });
  compare(
      "count its UTF-16 units", [&] { return hlod::utf16_size(text); },
      [&] { return library_utf16_size(text); });
}
