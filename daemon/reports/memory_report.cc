#include "daemon/reports/report.h"

#include <algorithm>
#include <cmath>

#include "analysis/memory/xla_assignment.h"
#include "ir/core/remembered.h"
#include "ir/core/source_location.h"
#include "support/error.h"

namespace hlod {
namespace {

const MemoryPlan& memory_plan_of(Unit& unit) {
  return unit.attachments().get<Remembered<MemoryPlan>>(unit.module()).get([&] {
    return plan_memory(unit.analyses());
  });
}

size_t line_of(const Unit& unit, InstructionId id) {
  const Document& document = unit.document();
  return unit.first_line() + document.position_of(document.locate(Anchor{id}).begin).line + 1;
}

// What a pass or a fusion made has no metadata of its own, but what it stands for has.
InstructionId with_metadata(const Module& module, InstructionId id) {
  constexpr int kMostHops = 4;
  InstructionId at = id;
  for (int hop = 0; hop < kMostHops && at; ++hop) {
    const Instruction& instruction = module[at];
    if (instruction.attributes.has(Attr::kMetadata)) return at;
    if (instruction.opcode == Opcode::kFusion) {
      at = module[instruction.callees[0]].root;
    } else {
      at = instruction.operands.size() == 1 ? instruction.operands[0] : InstructionId{};
    }
  }
  return id;
}

Json describe_instruction(const Unit& unit, InstructionId id) {
  const Module& module = unit.module();
  Json json = Json::Object{{"name", module[id].name.str()},
                           {"computation", module[module.parent(id)].name},
                           {"line", line_of(unit, id)}};
  const InstructionId named = with_metadata(module, id);
  if (std::string name = op_name(module[named]); !name.empty())
    json.set("op_name", std::move(name));
  if (const std::vector<SourceFrame> stack = source_stack(module, named); !stack.empty()) {
    json.set("source", Json::Object{{"file", stack[0].file},
                                    {"line", stack[0].line},
                                    {"function", stack[0].function}});
  }
  return json;
}

Json describe_buffer(const Unit& unit, const MemoryPlan& plan, const PlannedBuffer& buffer,
                     Position value) {
  Json json = describe_value(unit, value);
  json.set("bytes", buffer.bytes);
  json.set("kind", kind_of(plan.allocations[buffer.allocation]));
  json.set("allocation", buffer.allocation);
  json.set("offset", buffer.offset);
  return json;
}

Json all_buffers(const Unit& unit, const MemoryPlan& plan) {
  Json::Array buffers;
  for (const PlannedBuffer& buffer : plan.buffers) {
    Json::Array lifetimes;
    for (const Lifetime& lifetime : buffer.lifetimes) {
      lifetimes.emplace_back(Json::Object{{"value", position_text(unit.module(), lifetime.value)},
                                          {"begin", lifetime.begin},
                                          {"end", lifetime.end}});
    }
    buffers
        .emplace_back(Json::Object{
            {"allocation", buffer.allocation}, {"offset", buffer.offset}, {"bytes", buffer.bytes}})
        .set("lifetimes", std::move(lifetimes));
  }
  return buffers;
}

int64_t whole(double number) { return static_cast<int64_t>(std::min(number, std::ldexp(1.0, 61))); }

// With the file's line numbers.
std::string explanation_of(const Unit& unit, const Copy& copy) {
  return explain(unit.module(), copy, [&](InstructionId id) {
    return unit.module()[id].name + " (line " + std::to_string(line_of(unit, id)) + ")";
  });
}

Json describe_copy(const Unit& unit, const Copy& copy) {
  const Module& module = unit.module();
  const CopySite& site = copy.site;
  Json json = describe_instruction(unit, site.instruction);
  json.set("in_module", copy.is_written());
  if (site.kind == CopySite::kOperand) json.set("operand", site.operand);
  json.set("value", position_text(module, copy.source));
  json.set("shape", copy.shape.text());
  json.set("bytes", copy.shape.byte_size());
  json.set("executions", whole(copy.executions));
  json.set("executions_known", copy.executions_known);
  json.set("total_bytes", whole(copy.total_bytes()));
  json.set("reason", name_of(copy.reason));
  json.set("explanation", explanation_of(unit, copy));
  if (copy.cause) json.set("forced_by", describe_instruction(unit, copy.cause));
  if (copy.reader) json.set("needed_by", describe_instruction(unit, copy.reader));
  return json;
}

}  // namespace

const std::vector<Copy>& copies_of(Unit& unit) {
  return unit.attachments().get<Remembered<std::vector<Copy>>>(unit.module()).get([&] {
    return find_copies(unit.analyses());
  });
}

std::string assignment_path(const std::string& path) {
  const bool has_suffix = path.ends_with(".txt") || path.ends_with(".hlo");
  return path.substr(0, path.size() - (has_suffix ? 4 : 0)) + "-buffer-assignment.txt";
}

MemoryPlan choose_plan(Unit& unit, const std::optional<std::string>& assignment,
                       std::string& warning) {
  if (!assignment) return memory_plan_of(unit);
  try {
    MemoryPlan plan = read_xla_assignment(unit.module(), *assignment);
    plan.unused_donations = memory_plan_of(unit).unused_donations;
    if (plan.steps.empty()) warning = "XLA's buffer assignment has no live ranges, and so no peak";
    return plan;
  } catch (const Error& error) {
    warning = std::string("XLA's buffer assignment is left aside: ") + error.what();
    return memory_plan_of(unit);
  }
}

const char* kind_of(const Allocation& allocation) {
  if (allocation.is_parameter) return allocation.is_output ? "parameter and output" : "parameter";
  if (allocation.is_output) return "output";
  return allocation.is_constant ? "constant" : "temporary";
}

Json describe_value(const Unit& unit, Position position) {
  const Module& module = unit.module();
  Json json = describe_instruction(unit, position.instruction);
  json.set("value", position_text(module, position));
  const Shape& shape = module[position.instruction].shape.subshape(position.node);
  json.set("shape", shape.is_tuple() ? "tuple" : shape.text());
  return json;
}

Json memory_report(const Unit& unit, const MemoryPlan& plan, bool with_buffers) {
  const MemoryProfile profile = profile_of(plan);
  Json report =
      Json::Object{{"module", unit.module().header().name},
                   {"source", plan.is_from_xla ? "xla" : "estimate"},
                   {"temporary_bytes", profile.temporary_bytes},
                   {"argument_bytes", profile.argument_bytes},
                   {"output_bytes", profile.output_bytes},
                   {"aliased_bytes", profile.aliased_bytes},
                   {"constant_bytes", profile.constant_bytes},
                   {"total_bytes", profile.total_bytes},
                   {"lower_bound_bytes", profile.lower_bound_bytes},
                   {"peak_bytes", plan.steps.empty() ? profile.total_bytes : profile.peak_bytes},
                   {"steps", plan.steps.size()}};
  if (!plan.steps.empty()) {
    Json::Array alive;
    for (const auto& [buffer, lifetime] : profile.at_peak) {
      alive.push_back(describe_buffer(unit, plan, plan.buffers[buffer], lifetime.value));
    }
    Json peak = describe_instruction(unit, plan.steps[profile.peak_step]);
    peak.set("step", profile.peak_step);
    peak.set("buffers", std::move(alive));
    report.set("peak", std::move(peak));
  }
  Json::Array unused, allocations;
  for (const UnusedDonation& donation : plan.unused_donations) {
    unused.push_back(describe_value(unit, donation.parameter));
    unused.back().set("explanation", donation.is_read ? "no free output has its size"
                                                      : "the program never reads it");
  }
  report.set("unused_donations", std::move(unused));
  if (!with_buffers) return report;
  for (const Allocation& allocation : plan.allocations) {
    allocations.emplace_back(Json::Object{{"kind", kind_of(allocation)},
                                          {"bytes", allocation.bytes},
                                          {"memory_space", allocation.memory_space}});
  }
  report.set("allocations", std::move(allocations));
  report.set("buffers", all_buffers(unit, plan));
  return report;
}

Json copies_report(Unit& unit) {
  Json::Array copies;
  double total = 0;
  for (const Copy& copy : copies_of(unit)) {
    copies.push_back(describe_copy(unit, copy));
    total += copy.total_bytes();
  }
  Json report = Json::Object{{"module", unit.module().header().name}, {"copy_bytes", whole(total)}};
  report.set("copies", std::move(copies));
  return report;
}

}  // namespace hlod
