// A protobuf that a Unit was opened from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ir/core/buffer_assignment.h"
#include "ir/core/module.h"
#include "ir/document/document.h"
#include "ir/proto/container.h"

namespace hlod {

class ProtoSource {
 public:
  explicit ProtoSource(std::string bytes);  // Throws Error if they hold no well-formed module.
  ProtoSource(const ProtoSource&) = delete;
  ProtoSource& operator=(const ProtoSource&) = delete;

  std::string_view bytes() const { return bytes_; }
  std::string_view module_bytes() const { return parts_.module; }
  // Whether the parser has something to warn of in the module's text.
  bool has_unknowns() const { return has_unknowns_; }
  const BufferAssignment* assignment();  // Null if it has none. Throws Error if it is not valid.

  Module* module() const { return module_.get(); }  // Null once it is handed over.
  // Makes the module of the protobuf's text form equal to this one, which then goes.
  void hand_over(Document& document);

 private:
  const std::string bytes_;
  const ProtoParts parts_;
  std::unique_ptr<Module> module_ = std::make_unique<Module>();
  bool has_unknowns_ = false;
  std::optional<BufferAssignment> assignment_;
};

}  // namespace hlod
