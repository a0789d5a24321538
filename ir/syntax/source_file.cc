#include "ir/syntax/source_file.h"

#include <algorithm>
#include <array>

#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSeparator = "// -----";

struct Magic {
  std::string_view prefix, advice;
};

constexpr std::string_view kFromStableHlo =
    "this is StableHLO or another MLIR dialect, not HLO; in JAX, use "
    "jax.jit(f).lower(...).as_text(dialect='hlo'), or convert it with "
    "`hlo-translate --mlir-to-hlo`";
constexpr std::string_view kFromUtf16 =
    "this file is in UTF-16; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`";

constexpr auto kMagics = std::to_array<Magic>({
    {"BZh9", "this file is compressed with bzip2; unpack it to get HLO text: `bzip2 -dc FILE`"},
    {"PK\x03\x04", "this is a compressed zip archive; unpack it to get HLO text: `unzip FILE`"},
    {"ML\xEFR", kFromStableHlo},
    {"\xFF\xFE", kFromUtf16},
    {"\xFE\xFF", kFromUtf16},
});

bool is_mlir(Cursor cursor) {
  if (cursor.peek() == '#') return cursor.eat("#loc") || cursor.eat("#sdy");
  if (cursor.eat("\"builtin.module\"") || cursor.eat_word("func.func")) return true;
  if (!cursor.eat_word("module")) return false;
  return cursor.peek() == '@' || cursor.eat_word("attributes") ||
         (cursor.eat('{') && cursor.eat_word("func.func"));
}

bool is_text_protobuf(Cursor cursor) {
  if (cursor.eat_word("hlo_module") || cursor.eat_word("hlo")) cursor.eat('{');
  return cursor.eat_word("name") && cursor.eat(':');
}

}  // namespace

bool is_module_separator(std::string_view line) {
  Cursor whole(line, line.size());
  line = whole.since(std::min(line.find_first_not_of(" \t"), line.size()));
  return line == kSeparator;
}

std::vector<Span> split_modules(std::string_view text) {
  const auto has_code = [&](size_t begin, size_t end) {
    return !Cursor(text.substr(0, end), begin).at_end();
  };
  std::vector<Span> modules{{0, text.size()}};
  // Searches for the dashes: a slash is in nearly every line's metadata.
  for (size_t at = 0; (at = text.find("-----", at)) < text.size();) {
    const size_t begin = text.find_last_of("\r\n", at) + 1;
    at = std::min(text.find_first_of("\r\n", at), text.size());
    if (is_module_separator(text.substr(begin, at - begin)) &&
        has_code(modules.back().begin, begin) && has_code(begin, text.size())) {
      modules.back().end = begin;
      modules.push_back({begin, text.size()});
    }
  }
  return modules;
}

std::optional<std::string> foreign_format(std::string_view bytes) {
  for (const Magic& magic : kMagics) {
    if (bytes.starts_with(magic.prefix)) return std::string(magic.advice);
  }
  const auto has = [&](std::string_view part) {
    return bytes.find(part) != std::string_view::npos;
  };
  // In a log it may start anywhere.
  if (is_mlir(Cursor(bytes)) || (!has("HloModule") && has("module @") && has("func.func"))) {
    return std::string(kFromStableHlo);
  }
  if (has("## BEGIN_GRAPH\nIR {")) {
    return "this is PyTorch/XLA's own IR, not HLO; set XLA_SAVE_TENSORS_FMT=hlo";
  }
  if (is_text_protobuf(Cursor(bytes))) {
    return "this is a protobuf in text format, which hlod does not read; dump with "
           "--xla_dump_hlo_as_text or --xla_dump_hlo_as_proto";
  }
  if (bytes.substr(0, 256).find("\0"sv) != std::string_view::npos) {
    return "this is a binary file, and no HloModuleProto, HloProto or HloSnapshot; XLA writes "
           "HLO text with XLA_FLAGS=--xla_dump_to=DIR";
  }
  return std::nullopt;
}

}  // namespace hlod
