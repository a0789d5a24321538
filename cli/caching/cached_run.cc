#include "cli/caching/cached_run.h"

#include "cli/caching/findings_record.h"
#include "cli/caching/library_digest.h"
#include "cli/caching/transcript.h"
#include "cli/caching/user_cache.h"

namespace hlod {
namespace {

Digest digest_of_arguments(const Arguments& arguments, bool with_path) {
  RecordWriter record;
  for (const auto& [name, values] : arguments.given) {
    if (name == "FILE" && !with_path) continue;
    record.text(name).number(values.size());
    for (const std::string& value : values) record.text(value);
  }
  return digest_of(record.bytes());
}

// None if some of it cannot be read, which the command will explain.
std::optional<Digest> digest_of_code(const Dependencies& needs, const Environment& environment) {
  DigestBuilder code;
  const auto add = [&](const std::optional<Digest>& digest) {
    if (digest) code.add(*digest);
    return digest.has_value();
  };
  for (const std::string& path : needs.bundled_libraries) {
    if (!add(digest_of_file(path))) return std::nullopt;
  }
  for (const std::string& path : needs.libraries) {
    if (!add(digest_of_library(environment.resolve(path)))) return std::nullopt;
  }
  return code.finish();
}

}  // namespace

ExitStatus run_cached(const Command& command, const Arguments& arguments,
                      Environment& environment) {
  Store* cache = command.dependencies ? cache_for(arguments, environment) : nullptr;
  const auto needs = cache ? command.dependencies(arguments) : std::nullopt;
  const auto code = needs ? digest_of_code(*needs, environment) : std::nullopt;
  if (!code) return command.run(arguments, environment);

  const std::string& path = arguments.value("FILE");
  std::string input = environment.read(path);
  const Digest key = key_for(command.name)
                         .add(digest_of_arguments(arguments, needs->path))
                         .add(*code)
                         .add(input)
                         .finish();
  if (const auto found = cache->find(key); found && replay(*found, path, environment)) {
    return kSuccess;
  }
  Recorder recorder(environment, path, std::move(input), *needs, cache->largest_value());
  const ExitStatus status = command.run(arguments, recorder);
  const auto transcript = recorder.transcript();
  // A linker may have replaced a plugin between the making of the key and its loading.
  if (status == kSuccess && transcript && digest_of_code(*needs, environment) == code) {
    cache->insert(key, *transcript);
  }
  return status;
}

std::vector<Finding> cached_findings(Store* cache, const std::string& path, CheckOptions options,
                                     Environment& environment) {
  const auto findings_of = [&](const std::shared_ptr<HloFile>& file) {
    return describe(*file, diagnostics_of(*file, options));
  };
  if (cache == nullptr) return findings_of(environment.load(path));

  std::string text = environment.read(path);
  const auto [verify, layout_sensitive, strict] = options;  // A new option must join the key.
  const std::string flags = {verify, layout_sensitive, strict};
  const Digest key = key_for("findings").add(flags).add(text).finish();
  if (const auto found = cache->find(key)) {
    RecordReader record(*found);
    return read_findings(record);
  }
  std::vector<Finding> findings = findings_of(environment.parse(std::move(text)));
  RecordWriter record;
  write_findings(record, findings);
  cache->insert(key, record.bytes());
  return findings;
}

}  // namespace hlod
