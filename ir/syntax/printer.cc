#include "ir/syntax/printer.h"

#include <absl/strings/str_format.h>

#include <optional>

#include "ir/core/quoting.h"
#include "ir/syntax/frame_numbers.h"
#include "ir/syntax/instruction_printer.h"
#include "ir/syntax/list_separator.h"
#include "ir/syntax/print_order.h"
#include "support/huge_pages.h"
#include "support/threads.h"

namespace hlod {
namespace {

using namespace std::string_view_literals;

// Of an instruction with its metadata. Only memory that is written to is really taken.
constexpr size_t kAmpleLineBytes = 256;
constexpr WorkEstimate kNamingAnInstruction(200), kPrintingALine(400);

std::string room_for(size_t lines) {
  std::string out;
  out.reserve(lines * kAmpleLineBytes);
  prefer_huge_pages({out.data(), out.capacity()});
  return out;
}

void append_aliases(std::string& out, const ModuleHeader& header) {
  const char* separator = ", input_output_alias={ ";
  for (const OutputAlias& alias : header.input_output_aliases) {
    absl::StrAppendFormat(&out, "%s%s: (%d, %s, %s)", std::exchange(separator, ", "),
                          index_text(alias.output_index), alias.operand,
                          index_text(alias.operand_index),
                          alias.must_alias ? "must-alias" : "may-alias");
  }
  if (!header.input_output_aliases.empty()) out += " }";

  separator = ", buffer_donor={ ";
  for (const BufferDonor& donor : header.buffer_donors) {
    absl::StrAppendFormat(&out, "%s(%d, %s)", std::exchange(separator, ", "), donor.parameter,
                          index_text(donor.index));
  }
  if (!header.buffer_donors.empty()) out += " }";
}

void append_entry_layout(std::string& out, const Signature& signature) {
  out += ", entry_computation_layout={(";
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    append_list_separator(out, i);
    out += signature.parameters[i].text();
  }
  out.append(")->").append(signature.result.text()).append("}");
}

// The one that the header gives, or else the entry's own.
void append_entry_layout(std::string& out, const Module& module) {
  if (module.header().entry_layout) return append_entry_layout(out, *module.header().entry_layout);
  const ComputationId entry = module.entry();
  if (!entry || !module[entry].root) return;
  Signature signature{.result = module[module[entry].root].shape};
  for (const InstructionId id : module.parameters(entry)) {
    signature.parameters.push_back(module[id].shape);
  }
  append_entry_layout(out, signature);
}

void append_header(std::string& out, const Module& module, std::string_view entry_name) {
  const ModuleHeader& header = module.header();
  out += "HloModule ";
  out += header.name.empty() ? std::string("module_").append(entry_name) : header.name;
  if (header.is_scheduled) out += ", is_scheduled=true";
  append_aliases(out, header);
  const auto append_others = [&](bool before_layout) {
    for (const auto& [key, value] : header.other_attributes) {
      if ((key == "alias_passthrough_params") != before_layout) continue;
      out.append(key == "debug_attributes" ? ",\n" : ", ").append(key).append("=").append(value);
      if (key == "origin_recovery_table") out += '\n';
    }
  };
  append_others(true);
  append_entry_layout(out, module);
  append_others(false);
}

template <typename Row, typename RowText>
void append_table(std::string& out, std::string_view title, const std::vector<Row>& rows,
                  RowText row_text) {
  out.append(title).append("\n");
  for (size_t i = 0; i < rows.size(); ++i) {
    absl::StrAppendFormat(&out, "%d %s\n", i + 1, row_text(rows[i]));
  }
  out += '\n';
}

void append_stack_frames(std::string& out, const StackFrameTables& tables) {
  if (tables == StackFrameTables{}) return;
  append_table(out, "FileNames", tables.file_names, quote);
  append_table(out, "FunctionNames", tables.function_names, quote);
  append_table(out, "FileLocations", tables.locations, [](const StackFrameTables::Location& at) {
    return absl::StrFormat(
        "{file_name_id=%d function_name_id=%d line=%d end_line=%d column=%d end_column=%d}",
        at.file_name_id, at.function_name_id, at.line, at.end_line, at.column, at.end_column);
  });
  append_table(out, "StackFrames", tables.frames, [](const StackFrameTables::Frame& frame) {
    return absl::StrFormat("{file_location_id=%d parent_frame_id=%d}", frame.file_location_id,
                           frame.parent_frame_id);
  });
  out += '\n';
}

// A computation that names no thread runs on that of the asynchronous call that reaches it.
SideTable<ComputationId, std::string> inherited_threads(const Module& module) {
  SideTable<ComputationId, std::string> threads;
  for (ComputationId id = module.last_computation(); id; id = module.previous(id)) {
    std::string thread;
    for (const Use use : module.callers(id)) {
      const Instruction& caller = module[use.user];
      std::string offered = caller.opcode == Opcode::kAsyncStart
                                ? string_of(caller.attributes, Attr::kAsyncExecutionThread)
                                : threads.get(module.parent(use.user));
      // Callers that disagree are a fault; the choice only has to be the same every time.
      if (offered != "main" && offered > thread) thread = std::move(offered);
    }
    if (!thread.empty()) threads[id] = std::move(thread);
  }
  return threads;
}

struct Line {
  enum Kind : uint8_t { kOpen, kInstruction, kClose };
  Kind kind;
  ComputationId computation;
  InstructionId instruction;
};

// What the computations' text will hold, so that any stretch of it can be written on its own.
struct Outline {
  explicit Outline(const Module& module) : threads(inherited_threads(module)) {
    InstructionOrder order(module);
    lines.reserve(module.instruction_count() + 2 * module.computation_count());
    for (const ComputationId id : computations_in_print_order(module)) {
      if (fits_async_sugar(module, id)) continue;
      lines.push_back({Line::kOpen, id});
      for (const InstructionId instruction : order.of(id)) {
        lines.push_back({Line::kInstruction, id, instruction});
      }
      lines.push_back({Line::kClose, id});
    }
  }

  SideTable<ComputationId, std::string> threads;
  std::vector<Line> lines;
};

void append_lines(std::string& out, const Module& module, const UniqueNames& names,
                  const FrameNumbers& frames, const Outline& outline, std::span<const Line> lines) {
  InstructionPrinter printer(out, module, names, frames);
  for (size_t i = 0; i < lines.size(); ++i) {
    // The order of printing jumps about in the module, and in the text that holds the names.
    constexpr size_t kLookAhead = 8;
    if (const InstructionId soon = lines[std::min(i + kLookAhead, lines.size() - 1)].instruction) {
      module.prefetch(soon);
      __builtin_prefetch(names[soon].data());
    }
    const auto [kind, id, instruction] = lines[i];
    const Computation& computation = module[id];
    if (kind == Line::kInstruction) {
      out += instruction == computation.root ? "\n  ROOT "sv : "\n  "sv;
      printer.instruction(instruction);
    } else if (kind == Line::kOpen) {
      if (id == module.entry()) out += "ENTRY ";
      printer.computation_header(id);
    } else {
      const std::string& own = computation.execution_thread;
      const std::string& thread = own.empty() ? outline.threads.get(id) : own;
      out += thread.empty() ? "\n}\n\n" : "\n}, execution_thread=" + quote(thread) + "\n\n";
    }
  }
}

}  // namespace

std::string print_module(const Module& module) {
  const Module::SharedRead reading(module);
  std::optional<UniqueNames> names;
  std::optional<FrameNumbers> frames;
  Task naming(module.instruction_count() * kNamingAnInstruction, [&] {
    names.emplace(module);
    frames.emplace(module);
  });
  const Outline outline(module);
  naming.wait();

  const std::span<const Line> lines = outline.lines;
  const size_t half = lines.size() / 2;
  std::string second_half;
  Task printing(half * kPrintingALine, [&] {
    second_half = room_for(half);
    append_lines(second_half, module, *names, *frames, outline, lines.subspan(half));
  });
  std::string out = room_for(lines.size());
  append_header(out, module, module.entry() ? (*names)[module.entry()] : "");
  out += "\n\n";
  append_stack_frames(out, frames->tables());
  append_lines(out, module, *names, *frames, outline, lines.first(half));
  printing.wait();
  out += second_half;
  return out;
}

std::string print_instruction(const Module& module, InstructionId id, bool percent) {
  std::string out;
  InstructionPrinter(out, module, percent).instruction(id);
  return out;
}

std::string print_computation_header(const Module& module, ComputationId id, bool percent) {
  std::string out;
  InstructionPrinter(out, module, percent).computation_header(id);
  return out;
}

std::string print_module_header(const Module& module) {
  std::string out;
  append_header(out, module, module.entry() ? module[module.entry()].name : "");
  return out;
}

std::string print_stack_frames(const StackFrameTables& tables) {
  std::string out;
  append_stack_frames(out, tables);
  return out;
}

}  // namespace hlod
