#include "cli/caching/transcript.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cache/digest.h"
#include "cli/caching/findings_record.h"
#include "support/error.h"

namespace hlod {
namespace {

enum Effect : uint64_t { kOut, kErr, kReport, kWrite };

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
    : real_(real),
      path_(std::move(path)),
      input_(std::move(input)),
      keyed_(std::move(keyed)),
      limit_(limit) {}

std::optional<std::string> Recorder::transcript() const {
  if (!is_complete_) return std::nullopt;
  return RecordWriter().text(reads_.bytes()).bytes() + effects_.bytes();
}

bool Recorder::has_room_for(std::string_view bytes) {
  if (effects_.bytes().size() + bytes.size() > limit_) is_complete_ = false;
  return is_complete_;
}

void Recorder::out(std::string_view bytes) {
  real_.out(bytes);
  if (has_room_for(bytes)) effects_.number(kOut).text(bytes);
}

void Recorder::err(std::string_view bytes) {
  real_.err(bytes);
  if (has_room_for(bytes)) effects_.number(kErr).text(bytes);
}

void Recorder::report(const std::string& path, const std::vector<Finding>& findings) {
  real_.report(path, findings);
  if (path != path_) is_complete_ = false;
  write_findings(effects_.number(kReport), findings);
}

void Recorder::write(const std::string& path, std::string_view bytes) {
  real_.write(path, bytes);
  if (has_room_for(bytes)) effects_.number(kWrite).text(path).text(bytes);
}

// Whoever asks for these two is about to use the file system unseen.
std::string Recorder::directory() const {
  is_complete_ = false;
  return real_.directory();
}

std::string Recorder::resolve(const std::string& path) const {
  if (std::ranges::count(keyed_.libraries, path) == 0) is_complete_ = false;
  return real_.resolve(path);
}

std::string Recorder::name_of(const std::string& path) const {
  if (!keyed_.path) is_complete_ = false;
  return real_.name_of(path);
}

std::string Recorder::read(const std::string& path) {
  if (path == path_ && input_) return *std::exchange(input_, std::nullopt);
  // A pipe cannot be read once to check a transcript and then again for a run.
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(real_.resolve(path), absent)) is_complete_ = false;
  reads_.text(path);
  try {
    std::string bytes = real_.read(path);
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
    switch (effects.choice(kWrite)) {
      case kOut:
        environment.out(effects.view());
        break;
      case kErr:
        environment.err(effects.view());
        break;
      case kReport:
        environment.report(path, read_findings(effects));
        break;
      case kWrite:
        const std::string target = effects.text();
        environment.write(target, effects.view());
        break;
    }
  }
  return true;
}

}  // namespace hlod
