// Each file in tests/data/verify holds modules, split by `// -----`. A line that starts with `//!`
// is a diagnostic that the line above must get, and there may be no others. Run with
// HLOD_UPDATE_TESTS=1 to rewrite those lines.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/documents.h"

namespace hlod::test {
namespace {

constexpr std::string_view kSeparator = "// -----\n";

std::string comment_for(const Document& document, const Diagnostic& diagnostic) {
  std::string comment = absl::StrCat(
      "  //! ", diagnostic.severity == Severity::kError ? "error " : "warning ", diagnostic.code,
      " at `", document.text(diagnostic.where), "`: ", diagnostic.message);
  for (const Diagnostic::Related& related : diagnostic.related) {
    absl::StrAppend(&comment, " [see `", document.text(related.where), "`]");
  }
  if (diagnostic.fix) absl::StrAppend(&comment, " [fix `", *diagnostic.fix, "`]");
  return comment + "\n";
}

std::string annotated(const std::string& module_text, bool layout_sensitive) {
  std::string bare;
  std::istringstream lines(module_text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  //!")) bare += line + "\n";
  }
  const Document document(bare);
  const std::vector<Diagnostic> diagnostics = all_diagnostics(document, {layout_sensitive});
  for (auto last = diagnostics.rbegin(); last != diagnostics.rend(); ++last) {
    bare.insert(bare.find('\n', last->where.begin) + 1, comment_for(document, *last));
  }
  return bare;
}

TEST(VerifierMessages, AreThoseInTheFiles) {
  for (const auto& file : std::filesystem::directory_iterator("tests/data/verify")) {
    const bool layout_sensitive = file.path().stem() == "layouts";
    const std::string expected = text_of(file.path());
    std::string actual;
    for (const std::string& part :
         std::vector<std::string>(absl::StrSplit(expected, std::string(kSeparator)))) {
      if (!actual.empty()) actual += kSeparator;
      actual += annotated(part, layout_sensitive);
    }
    if (std::getenv("HLOD_UPDATE_TESTS") != nullptr) std::ofstream(file.path()) << actual;
    EXPECT_EQ(actual, expected) << file.path();
  }
}

TEST(VerifierMessages, RealModulesHaveNoErrors) {
  for (const std::string folder : {"jax", "hazards", "legacy"}) {
    for (const auto& file : std::filesystem::directory_iterator("tests/data/" + folder)) {
      if (file.path().extension() != ".hlo") continue;
      const Document document(text_of(file.path()));
      const bool has_layouts = file.path().string().ends_with(".optimized.hlo");
      const std::vector<Diagnostic> diagnostics = all_diagnostics(document, {has_layouts});
      EXPECT_EQ(diagnostics.empty(), folder != "legacy") << file.path();
      for (const Diagnostic& diagnostic : diagnostics) {
        EXPECT_EQ(diagnostic.severity, Severity::kWarning) << file.path() << diagnostic.message;
      }
    }
  }
}

}  // namespace
}  // namespace hlod::test
