// Passes that misbehave, and passes that report what the SDK tells them.
#include <hlod/analyses.h>
#include <hlod/hlod.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

using namespace hlod::sdk;

namespace {

void harm_the_process(const std::string& how) {
  if (how == "crash") std::raise(SIGSEGV);
  if (how == "throw") throw std::runtime_error("out of ideas");
  if (how == "exit") std::exit(0);
  if (how == "print") std::puts("hello");
  if (how == "abort") {
    std::fputs("last words\n", stderr);
    std::abort();
  }
  while (how == "loop") pause();
  while (how == "eat") std::memset(std::malloc(1 << 20), 1, 1 << 20);
}

// Each fault follows an edit, so that there is something to undo.
void misbehave(Module module) {
  const std::string how = module.text_option("how");
  const Instruction root = module.entry().root(), operand = root.operand(0);
  const Instruction extra = Builder(root).negate(operand);
  root.set_operand(0, extra);
  harm_the_process(how);
  if (how == "fail") module.fail("gave up");
  if (how == "invalid") extra.set_shape(module.parse_shape("s32[7]"));
  if (how == "cycle") extra.set_operand(0, root);
  if (how == "arity") Builder(root).make(Opcode::kAdd, {operand});
  if (how == "attribute") extra.set(Attribute::of_integer(Attr::kIndex, 0));
  if (how == "used") extra.remove();
  if (how == "range") root.operand(9);
  if (how == "empty") Instruction().name();
  if (how == "forged") Instruction(module.run(), 1).name();
  if (how == "recursion") Builder(root).shaped(root.shape()).call(module.entry(), {});
  if (how == "stale") {
    extra.replace_with(operand);
    extra.name();
  }
}

void wrong(Module module) {
  rewrite(module, "swap-operands", [](Instruction root) -> Instruction {
    Instruction x, y;
    if (!match(root, m::subtract(&x, &y)) || !x.precedes(y)) return {};
    return Builder(root).subtract(y, x);
  });
}

void discard(Module module) {
  const Instruction root = module.entry().root();
  Builder(root).negate(root.operand(0)).remove();
}

void count_changes(Module module) {
  size_t count = 0;
  rewrite(
      module, "abs-of-abs",
      [&](Instruction root) {
        ++count;
        return match(root, m::abs(m::abs()))
                   ? Builder(root).unary(Opcode::kAbs, root.operand(0).operand(0))
                   : Instruction();
      },
      1);
  module.remark_missed("visited", {}, std::to_string(count));
}

void say_stage(Module module) {
  const char* stages[] = {"early", "unfinished", "late"};
  module.remark_missed("stage", {}, stages[static_cast<int>(module.stage())]);
}

// Goes round `replace_with`, which would refuse.
void drop_copies(Module module) {
  for (const Instruction copy : module.entry().instructions()) {
    if (!copy.is(Opcode::kCopy)) continue;
    copy.replace_uses_with(copy.operand(0));
    copy.remove();
  }
}

std::string names(const std::vector<Position>& positions) {
  std::string text;
  for (const Position& position : positions) text += position.instruction.name() + " ";
  return text;
}

// Asks, edits, and asks again.
void query(Module module) {
  const Analyses analyses(module);
  const Computation entry = module.entry();
  const Position picked{entry.find("picked")};
  for (const char* source : {"a", "b"}) {
    entry.find("pair").set_operand(0, entry.find(source));
    module.remark("holds", picked.instruction,
                  names(analyses.values(picked)) + names(analyses.ssa_values(picked)) +
                      names(analyses.points_to(picked)) + names(analyses.buffer(picked)));
  }
  const bool shares = analyses.can_share(picked, {entry.root()});
  module.remark("shares", entry.root(), shares ? "yes" : "no");
}

// Makes one of most things, and folds it with the evaluator.
void construct(Module module) {
  const Shape scalar = module.scalar_shape(ElementType::kS32);
  const Computation sum = module.add_computation("sum");
  const Builder in_sum(sum);
  const Instruction left = in_sum.parameter(0, scalar), right = in_sum.parameter(1, scalar);
  sum.set_root(in_sum.add(left, right));

  const Computation whole = module.add_computation("whole");
  const Builder b(whole);
  const Instruction ten = b.integer_scalar(ElementType::kS32, 10);
  const Instruction table =
      b.constant(module.integer_literal(scalar.with_dimensions({2, 3}), {1, 2, 3, 4, 5, 6}));
  const Instruction column = b.slice(b.transpose(table, {1, 0}), {{0, 3, 2}, {1, 2, 1}});
  const Instruction padded = b.pad(column, ten, {{1, 0, 1}, {0, 0, 0}});
  const Instruction pooled = b.make(Opcode::kReduceWindow, {padded, b.splat(scalar, 0)},
                                    {Attribute::of_window({{.size = 2, .stride = 2}, {}})}, {sum});
  whole.set_root(b.reduce(pooled, b.splat(scalar, 0), {0, 1}, sum.clone()));
  module.remark("value", pooled, std::to_string(module.evaluate(whole, {}).integer()));
}

// Fails unless hlod has every function and knows every name that the SDK has.
void audit(Module module) {
  const hlod_api& api = *module.run()->api;
  for (size_t offset = sizeof api.size; offset < sizeof api; offset += sizeof(void*)) {
    void* function = nullptr;
    std::memcpy(&function, reinterpret_cast<const char*>(&api) + offset, sizeof function);
    if (!function) module.fail("no function at offset " + std::to_string(offset));
  }
  if (!module.parse_shape("(f32[])").is_tuple() || !module.parse_shape("token[]").is_token() ||
      module.parse_shape("b(f32[2])").type() != ElementType::kBuffer) {
    module.fail("an element type is lost");
  }
  for (const Computation computation : module.computations()) {
    for (const Instruction instruction : computation.instructions()) {
      if (instruction.is(Opcode::kOther) != instruction.is_opaque())
        module.fail(instruction.text());
    }
  }
  for (const Alias& alias : Analyses(module).declared_aliases(module.entry().root())) {
    std::fprintf(stderr, "operand %d ", static_cast<int>(alias.operand));
  }
  std::fputs("audited\n", stderr);
}

}  // namespace

HLOD_PLUGIN({.name = "misbehave",
             .run = misbehave,
             .options = {{"how", kTextOption, "", "The fault"}}},
            {.name = "wrong", .run = wrong}, {.name = "discard", .run = discard},
            {.name = "count-changes", .run = count_changes}, {.name = "query", .run = query},
            {.name = "construct", .run = construct}, {.name = "audit", .run = audit},
            {.name = "stage", .run = say_stage}, {.name = "drop-copies", .run = drop_copies})
