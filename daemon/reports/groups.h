// `--by line|scope|opcode`: a report's totals, split by where they come from.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/reports/listing.h"
#include "daemon/reports/subject.h"
#include "protocol/json.h"
#include "support/arguments.h"

namespace hlod {

Parameter by_option();

class Groups {
 public:
  struct Group {
    std::string name;
    std::optional<SourceFrame> source;  // By line.
    std::string_view phase;             // By scope.
    std::vector<int64_t> amounts;       // One for each field.
  };

  // `by` is the value of the option. The fields are those of the JSON, and rank the groups in turn.
  Groups(Subject& subject, std::string by, std::vector<std::string> fields);

  void add(InstructionId id, std::span<const int64_t> amounts) { add(group_of(id), amounts); }
  // `opcode` is the one to file it under, if not the instruction's own.
  void add(InstructionId id, int64_t amount, std::optional<Opcode> opcode = {});

  std::vector<Group> largest_first() const;
  Json json() const;
  // With the first field as its figure. `detail` may say more of the others.
  Section section(size_t top, Quantity quantity,
                  const std::function<std::string(const Group&)>& detail = {}) const;

 private:
  Group group_of(InstructionId id) const;
  void add(const Group& found, std::span<const int64_t> amounts);

  Subject& subject_;
  const std::string by_;
  const std::vector<std::string> fields_;
  absl::flat_hash_map<std::string, Group> groups_;
};

}  // namespace hlod
