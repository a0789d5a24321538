// Protobufs against the text of the same modules, and against what XLA wrote for them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/document/document.h"
#include "ir/proto/container.h"
#include "ir/proto/module_reader.h"
#include "ir/proto/module_writer.h"
#include "ir/proto/schema.h"
#include "ir/proto/text_form.h"
#include "ir/proto/wire.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/printer.h"
#include "ir/syntax/source_file.h"
#include "tests/support/documents.h"
#include "tests/support/random_module.h"

namespace hlod::proto {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using In = InstructionProto;

std::string proto_of(const std::string& text) {
  const Document document(text);
  return write_module_proto(document.module());
}

std::string printed_proto(std::string_view bytes) {
  Module module;
  read_module_proto(bytes, module);
  return print_module(module);
}

std::string refusal_of(std::string_view bytes) {
  try {
    printed_proto(unwrap_proto(bytes).module);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::vector<std::string> modules_in_sample(const std::string& name) {
  const std::string text = test::sample(name);
  std::vector<std::string> modules;
  for (const Span span : split_modules(text)) {
    modules.push_back(text.substr(span.begin, span.end - span.begin));
  }
  return modules;
}

std::vector<std::string> protos_by_xla() {
  const std::string packed = test::sample("proto/operations.pb");
  std::vector<std::string> protos;
  for (size_t at = 0; at < packed.size(); at += sizeof(uint32_t) + protos.back().size()) {
    uint32_t size = 0;
    std::memcpy(&size, &packed[at], sizeof(size));
    protos.push_back(packed.substr(at + sizeof(size), size));
  }
  return protos;
}

// Rewrites each message that stands under `path`.
std::string rewritten(std::string_view bytes, std::span<const int> path,
                      const std::function<std::string(Message)>& rewrite) {
  if (path.empty()) return rewrite(Message(bytes));
  MessageWriter out;
  for (const Field& field : Message(bytes)) {
    field.number == path[0] ? out.add(path[0], rewritten(field.bytes(), path.subspan(1), rewrite))
                            : out.append(field.encoded);
  }
  return out.take();
}

const std::vector<int> kInstructionsPath = {ModuleProto::kComputations,
                                            ComputationProto::kInstructions};

// Sets the fields of the instruction of that name.
std::string with_fields(std::string_view module, std::string_view name,
                        const MessageWriter& fields) {
  return rewritten(module, kInstructionsPath, [&](Message instruction) {
    const bool is_it = instruction.bytes(In::kName) == name;
    return patched(instruction,
                   is_it ? changed_fields({}, Message(fields.encoded())) : FieldPatch());
  });
}

std::string instruction_in(std::string_view module, std::string_view name) {
  std::string found;
  rewritten(module, kInstructionsPath, [&](Message instruction) {
    if (instruction.bytes(In::kName) == name) found = instruction.encoded();
    return "";
  });
  return found;
}

int64_t id_in(std::string_view module, std::string_view name) {
  return Message(instruction_in(module, name)).integer(In::kId);
}

// The protobuf after a change to its module.
std::string after(const std::string& original, const std::function<void(Module&)>& change) {
  Module module;
  read_module_proto(original, module);
  change(module);
  return write_module_proto(module, original);
}

InstructionId named(const Module& module, std::string_view name) {
  return module.find_all(name).at(0);
}

const std::string kSmallModule = R"(HloModule small, is_scheduled=true
  callee {
    ROOT inner = f32[] parameter(0)
  }
  ENTRY main {
    x = f32[] parameter(0)
    y = f32[] parameter(1)
    a = f32[] negate(x), metadata={op_name="a"}, backend_config="config"
    b = f32[] call(a), to_apply=callee
    ROOT c = f32[] add(a, b)
  })";

TEST(Proto, ReadsWhatXlaWroteAsItsText) {
  const std::vector<std::string> texts = modules_in_sample("proto/operations.hlo");
  const std::vector<std::string> protos = protos_by_xla();
  ASSERT_EQ(texts.size(), protos.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    EXPECT_EQ(printed_proto(protos[i]), print_module(Document(texts[i]).module()));
    EXPECT_EQ(after(protos[i], [](Module&) {}), protos[i]);
  }
}

TEST(Proto, TextSurvivesARoundTrip) {
  std::vector<std::string> texts = modules_in_sample("proto/operations.hlo");
  for (const std::string& text : modules_in_sample("proto/newer.hlo")) texts.push_back(text);
  for (uint64_t seed = 0; seed < 10; ++seed) texts.push_back(test::random_module(seed));
  for (const std::string& text : texts) {
    EXPECT_EQ(printed_proto(proto_of(text)), print_module(Document(text).module()));
  }
}

TEST(Proto, ItsTextFormHasTheSameIdsAndInstructions) {
  for (const std::string& bytes : protos_by_xla()) {
    Module module;
    read_module_proto(bytes, module);
    const Document document(text_form_of_proto(bytes));
    EXPECT_TRUE(document.diagnostics().empty()) << document.text();
    ASSERT_EQ(document.module().instruction_count(), module.instruction_count());
    for (const ComputationId computation : module.computations()) {
      EXPECT_EQ(document.module()[computation], module[computation]);
      for (const InstructionId id : module.instructions(computation)) {
        EXPECT_EQ(print_instruction(document.module(), id), print_instruction(module, id));
        EXPECT_TRUE(document.module()[id].attributes == module[id].attributes)
            << module[id].name.str();
      }
    }
  }
}

TEST(Proto, AChangeKeepsEveryOtherFieldAndId) {
  const std::string extra = MessageWriter().add(900, "newer").take();
  const std::string metadata = MessageWriter().add(2, "a").add(8, 1234).take();  // 8 has no text.
  std::string original = with_fields(proto_of(kSmallModule), "a",
                                     MessageWriter().add(In::kMetadata, metadata).append(extra));
  const auto extend = [&](Message message) { return std::string(message.encoded()) + extra; };
  original = rewritten(original, std::span(kInstructionsPath).first(1), extend) + extra;

  const std::string changed = after(original, [](Module& module) {
    const InstructionId a = named(module, "a");
    Instruction twin = module[a];
    twin.name = "twin";
    twin.operands = {named(module, "y")};
    module.set_operand(a, 0, module.add(module.entry(), twin, a));
  });
  const int64_t twin = id_in(changed, "twin");
  EXPECT_EQ(twin, id_in(original, "c") + 1);
  EXPECT_EQ(instruction_in(changed, "a"),
            instruction_in(with_fields(original, "a",
                                       MessageWriter().set_integers(In::kOperandIds, Ints{twin})),
                           "a"));
  EXPECT_EQ(instruction_in(changed, "c"), instruction_in(original, "c"));
  EXPECT_EQ(Message(instruction_in(changed, "twin")).bytes(900), "newer");
  EXPECT_EQ(Message(changed).bytes(900), "newer");
  for (const Message computation : Message(changed).messages(ModuleProto::kComputations)) {
    EXPECT_EQ(computation.bytes(900), "newer");
  }
  EXPECT_THAT(printed_proto(changed), ::testing::ContainsRegex("%twin = .*\n  %a = "));
}

TEST(Proto, AChangeOfOrderChangesTheScheduleAlone) {
  const std::string original = proto_of(kSmallModule);
  const std::string changed =
      after(original, [](Module& module) { module.move(named(module, "y"), named(module, "c")); });
  const FieldPatch difference = changed_fields(Message(original), Message(changed));
  ASSERT_EQ(difference.size(), 1);
  EXPECT_EQ(difference.begin()->first, ModuleProto::kSchedule);
  EXPECT_THAT(printed_proto(changed), HasSubstr("parameter(1)\n  ROOT %c"));
}

TEST(Proto, APayloadStaysUntilItsValueChanges) {
  const MessageWriter reference = MessageWriter().add(PayloadProto::kId, 0);
  const std::string original =
      with_fields(proto_of(kSmallModule), "a",
                  MessageWriter().add(In::kBackendConfigPayload, reference)) +
      MessageWriter().add(ModuleProto::kPayloads, "shared").take();
  EXPECT_THAT(printed_proto(original), HasSubstr("backend_config=\"shared\""));
  const std::string rewired = after(original, [](Module& module) {
    module.set_operand(named(module, "a"), 0, named(module, "y"));
  });
  EXPECT_TRUE(Message(instruction_in(rewired, "a")).has(In::kBackendConfigPayload));
  const std::string reconfigured = after(original, [](Module& module) {
    Instruction a = module[named(module, "a")];
    a.attributes.set(parse_attribute("\"own\"", Attr::kBackendConfig));
    module.update(named(module, "a"), a);
  });
  EXPECT_THAT(printed_proto(reconfigured), HasSubstr("backend_config=\"own\""));
}

TEST(Proto, NewIdsFollowTheOriginalsStyle) {
  const auto to_old_style = [](int64_t id) { return (id >> kLocalIdBits) * 100 + local_id(id); };
  std::string original = proto_of("ENTRY e { x = f32[] parameter(0) ROOT y = f32[] negate(x) }");
  const int64_t x = to_old_style(id_in(original, "x")), y = to_old_style(id_in(original, "y"));
  original = with_fields(original, "x", MessageWriter().add(In::kId, x));
  original = with_fields(original, "y", MessageWriter().add(In::kId, y).add(In::kOperandIds, x));
  original = rewritten(original, std::span(kInstructionsPath).first(1), [&](Message computation) {
    return std::string(computation.encoded()) +
           MessageWriter().add(ComputationProto::kRootId, y).take();
  });
  const std::string changed = after(original, [](Module& module) {
    Instruction z = module[named(module, "y")];
    z.name = "z";
    module.add(module.entry(), z);
  });
  EXPECT_EQ(id_in(changed, "z"), y + 1);
}

TEST(Proto, KeepsWhatIsNewerThanHlodThroughText) {
  std::string original = proto_of(kSmallModule);
  original = with_fields(original, "b", MessageWriter().add(In::kOpcode, "summon").add(13, 5));
  original =
      with_fields(original, "y", MessageWriter().add(In::kShape, MessageWriter().add(2, 77)));
  original = with_fields(original, "a", MessageWriter().add(40, MessageWriter().add(1, 42)));
  const std::string text = text_form_of_proto(original);
  EXPECT_THAT(text,
              HasSubstr("summon(%a), proto_field_13=\"h\\005\", called_computations={%callee}"));
  EXPECT_THAT(text, HasSubstr("%y = type_77[]"));
  EXPECT_THAT(text, Not(HasSubstr("sharding")));
  const std::string again = proto_of(text);
  for (const char* name : {"a", "b"}) {
    EXPECT_EQ(changed_fields(Message(instruction_in(original, name)),
                             Message(instruction_in(again, name))),
              FieldPatch());
  }
  EXPECT_EQ(text_form_of_proto(again), text);
}

TEST(Proto, KeepsEveryDigitOfAnEpsilon) {
  const std::string original = with_fields(
      proto_of("e { x = f32[1] parameter(0) ROOT n = f32[1] batch-norm-inference(x, x, x, x, x), "
               "epsilon=1, feature_index=0 }"),
      "n", MessageWriter().set_float(24, 0.123456789F));
  Module module;
  read_module_proto(original, module);
  EXPECT_EQ(Message(instruction_in(write_module_proto(module), "n")).real(24), 0.123456789F);
}

TEST(Proto, RefusesToWriteWhatItHasNoNumberFor) {
  for (const char* rest : {"f32[] negate(x), mood=good", "f13[] negate(x)"}) {
    EXPECT_THROW(proto_of(std::string("e {\nx = f32[] parameter(0)\ny = ") + rest + "\n}"), Error);
  }
}

TEST(Proto, SaysWhatIsWrongWithABadOne) {
  const std::string good = proto_of(kSmallModule);
  const auto refusal = [&](std::string_view name, const MessageWriter& fields) {
    return refusal_of(with_fields(good, name, fields));
  };
  const auto operand = [](int64_t id) { return MessageWriter().add(In::kOperandIds, id); };
  EXPECT_EQ(refusal("a", operand(id_in(good, "c"))),
            "in 'main': 'a': its operand 'c' does not come first; edges cannot form a cycle");
  EXPECT_EQ(refusal("a", operand(99)), "in 'main': 'a': no instruction has its operand's id 99");
  EXPECT_THAT(refusal("b", MessageWriter().add(In::kCalleeIds, 2)), HasSubstr("cycle"));
  EXPECT_THAT(refusal("b", MessageWriter().add(In::kCalleeIds, 9)), HasSubstr("callee's id 9"));
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kOpcode, "add")), HasSubstr("1 operands"));
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kOpcode, "while")), HasSubstr("0 computations"));
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kName, "x")), HasSubstr("has its name"));
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kId, 99)), HasSubstr("its schedule"));
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kShape, 1)), HasSubstr("wire type"));

  MessageWriter deep;
  for (int i = 0; i < 1000; ++i) deep = MessageWriter().add(2, 13).add(4, deep);
  EXPECT_THAT(refusal("a", MessageWriter().add(In::kShape, deep)), HasSubstr("nest more than 128"));
  // A short message cannot ask for much memory.
  const MessageWriter huge = MessageWriter().add(2, 11).add(3, int64_t{1} << 40);
  EXPECT_THAT(refusal("x", MessageWriter()
                               .add(In::kOpcode, "constant")
                               .add(In::kShape, huge)
                               .add(In::kLiteral, MessageWriter().add(1, huge).add(8, "four"))),
              HasSubstr("but the constant has 1"));
}

TEST(Proto, EveryPrefixOfADumpIsCutOff) {
  const std::string whole = MessageWriter().add(1, proto_of(kSmallModule)).take();
  EXPECT_EQ(refusal_of(whole), "");
  EXPECT_EQ(refusal_of(MessageWriter().add(1, whole).add(4, "cpu").take()), "");
  for (size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("cut off")) << size;
    EXPECT_TRUE(size < 4 || looks_like_proto(whole.substr(0, size))) << size;
  }
}

}  // namespace
}  // namespace hlod::proto
