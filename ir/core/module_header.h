// What a module says ahead of its computations.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/core/shape.h"

namespace hlod {

struct Signature {
  std::vector<Shape> parameters;
  Shape result;
  friend bool operator==(const Signature&, const Signature&) = default;
};

struct BufferDonor {
  int64_t parameter = 0;
  ShapeIndex index;
  friend bool operator==(const BufferDonor&, const BufferDonor&) = default;
};

// The `HloModule` line.
struct ModuleHeader {
  std::string name;  // Empty where the text has no such line.
  bool is_scheduled = false;
  std::optional<Signature> entry_layout;
  std::vector<OutputAlias> input_output_aliases;
  std::vector<BufferDonor> buffer_donors;
  // The rest, such as num_partitions, as keys and printed values.
  std::vector<std::pair<std::string, std::string>> other_attributes;
  friend bool operator==(const ModuleHeader&, const ModuleHeader&) = default;
};

// The tables that `stack_frame_id` in metadata refers to. Ids are as written, and start at 1.
struct StackFrameTables {
  struct Location {
    int64_t file_name_id = 0, function_name_id = 0;
    int64_t line = 0, end_line = 0, column = 0, end_column = 0;
    friend bool operator==(const Location&, const Location&) = default;
  };
  struct Frame {
    int64_t file_location_id = 0, parent_frame_id = 0;
    friend bool operator==(const Frame&, const Frame&) = default;
  };
  std::vector<std::string> file_names, function_names;
  std::vector<Location> locations;
  std::vector<Frame> frames;
  friend bool operator==(const StackFrameTables&, const StackFrameTables&) = default;
};

}  // namespace hlod
