#include "cli/caching/transcript.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cache/digest.h"
#include "cli/caching/findings_record.h"
#include "support/error.h"

namespace hlod {
namespace {

enum Effect : uint64_t { kEmit, kReport };

// A file that is absent is an input too: a command may look for one and do without.
constexpr std::string_view kUnreadable;

bool still_holds(const std::string& path, std::string_view digest, Environment& environment) {
  try {
    return digest_of(environment.read(path)).view() == digest;
  } catch (const Error&) {
    return digest == kUnreadable;
  }
}

}  // namespace

Recorder::Recorder(Environment& real, std::string path, std::string input, Dependencies keyed,
                   size_t limit)
    : ForwardingEnvironment(real),
      path_(std::move(path)),
      input_(std::move(input)),
      keyed_(std::move(keyed)),
      limit_(limit) {}

std::optional<std::string> Recorder::transcript() const {
  if (!is_complete_) return std::nullopt;
  return RecordWriter().text(reads_.bytes()).bytes() + effects_.bytes();
}

void Recorder::emit(Content content, std::string_view bytes) {
  real().emit(content, bytes);
  if (effects_.bytes().size() + bytes.size() > limit_) is_complete_ = false;
  if (is_complete_) effects_.number(kEmit).number(static_cast<uint64_t>(content)).text(bytes);
}

void Recorder::report(const std::string& path, const std::vector<Finding>& findings) {
  real().report(path, findings);
  if (path != path_) is_complete_ = false;
  write_findings(effects_.number(kReport), findings);
}

void Recorder::write(const std::string& path, std::string_view bytes) {
  real().write(path, bytes);
  is_complete_ = false;
}

// Whoever asks for these two is about to use the file system unseen.
std::string Recorder::directory() const {
  is_complete_ = false;
  return real().directory();
}

std::string Recorder::resolve(const std::string& path) const {
  if (std::ranges::count(keyed_.libraries, path) == 0) is_complete_ = false;
  return real().resolve(path);
}

std::string Recorder::name_of(const std::string& path) const {
  if (!keyed_.path) is_complete_ = false;
  return real().name_of(path);
}

std::string Recorder::read(const std::string& path) {
  if (path == path_ && input_) return *std::exchange(input_, std::nullopt);
  // A pipe cannot be read once to check a transcript and then again for a run.
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(real().resolve(path), absent)) is_complete_ = false;
  reads_.text(path);
  try {
    std::string bytes = real().read(path);
    reads_.text(digest_of(bytes).view());
    return bytes;
  } catch (const Error&) {
    reads_.text(kUnreadable);
    throw;
  }
}

bool replay(std::string_view transcript, const std::string& path, Environment& environment) {
  RecordReader effects(transcript);
  for (RecordReader reads(effects.view()); !reads.at_end();) {
    const std::string other = reads.text();
    if (!still_holds(other, reads.view(), environment)) return false;
  }
  while (!effects.at_end()) {
    if (effects.choice(kReport) == kReport) {
      environment.report(path, read_findings(effects));
    } else {
      const Content content = effects.choice(Content::kMessage);
      environment.emit(content, effects.view());
    }
  }
  return true;
}

}  // namespace hlod
