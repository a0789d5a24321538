// What to change in a JAX program, and what that saves. To add a kind, write its advisor and list
// it in advice.cc.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/memory/plan.h"
#include "daemon/reports/subject.h"
#include "daemon/workspace/hlo_file.h"

namespace hlod {

struct Advice {
  enum Saving : uint8_t { kMemory, kCopying, kSending, kProgramSize };

  std::string_view kind;  // "donate-argument". Programs may rely on it.
  std::string summary;    // A few words, for a hint in an editor.
  std::string text;
  int64_t saves_bytes = 0;
  Saving saving = kMemory;
  InstructionId instruction;  // None where it is about the whole module.
};

// Largest saving first.
std::vector<Advice> advice_for(Subject& subject, std::optional<int64_t> assumed_trips);

// What the advisors share.
class Consultation {
 public:
  Consultation(Subject& subject, std::optional<int64_t> assumed_trips);

  // A saving below this is not worth a change to the program.
  int64_t least_saving() const;
  // A copy of the module to try changes on, with other ids. Leave it as it was.
  HloFile& scratch();
  // The module after a bundled pass. Null if that changes nothing, or cannot run on it.
  std::unique_ptr<HloFile> after_pass(std::string_view name);

  Subject& subject;
  const Module& module;
  const std::optional<int64_t> assumed_trips;
  const MemoryPlan& plan;
  const MemoryProfile profile;
  std::vector<Advice> advice;

 private:
  std::optional<HloFile> scratch_;
};

// The name that the user gave an argument, or else the instruction's.
std::string argument_name(const Module& module, InstructionId parameter);

void advise_on_donation(Consultation& consultation);
void advise_on_unused_donations(Consultation& consultation);
void advise_on_loop_copies(Consultation& consultation);
void advise_on_activations(Consultation& consultation);
void advise_on_constants(Consultation& consultation);
void advise_on_padding(Consultation& consultation);
void advise_on_gathers(Consultation& consultation);
void advise_on_order(Consultation& consultation);

}  // namespace hlod
