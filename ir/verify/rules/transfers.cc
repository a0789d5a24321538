// Transfers, and other operations that start in one instruction and are done in another.
#include "ir/syntax/shape_parser.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

// What a send or a recv gives. Before tokens, it had only the first two.
void transfer_result(Check& check, const Shape& data, bool has_token) {
  std::vector<Shape> state{data, Shape::scalar(ElementType::kU32)};
  if (has_token) state.push_back(Shape::token());
  check.result(Shape::tuple(std::move(state)));
}

// A token follows the `data_count` other operands, unless the HLO is older than tokens.
bool takes_token(Check& check, int64_t data_count) {
  if (check.operand_count() == data_count) {
    check.report(Anchor::kOpcode, Code::kLegacyForm, check.opcode(),
                 " without a token is older HLO");
    return false;
  }
  check.require_operands(data_count + 1);
  if (check.opcode() == Opcode::kSend || check.opcode() == Opcode::kRecv) {
    check.only_warn([&] { check.expect_operand(data_count, Shape::token()); });
  } else {
    check.expect_operand(data_count, Shape::token());
  }
  return true;
}

// Only the declared shape says what arrives.
const Shape& incoming_data(const Check& check) {
  const Shape& declared = check.declared();
  return declared.tuple_size() > 0 ? declared.element(0) : declared;
}

bool is_without_token(const Check& check, Opcode start, size_t data_count) {
  const Instruction& operand = check.module()[check.instruction().operands[0]];
  if (operand.opcode == start) return operand.operands.size() == data_count;
  return operand.opcode == Opcode::kPlaceholder && operand.shape.tuple_size() == 2;
}

}  // namespace

const Shape& started_state(Check& check) {
  const Shape& state = check.operand(0);
  if (state.tuple_size() >= 2) return state;
  check.fail(Operand{0}, Code::kOperandShape, "operand 0 of ", check.opcode(),
             ": expected the tuple that a start gives, found ", state);
}

void send_rule(Check& check) {
  const Shape& data = check.operand(0);
  transfer_result(check, data, takes_token(check, 1));
}

void send_done_rule(Check& check) {
  check.result(is_without_token(check, Opcode::kSend, 1) ? Shape::tuple({}) : Shape::token());
}

void recv_rule(Check& check) {
  const bool has_token = takes_token(check, 0);
  transfer_result(check, incoming_data(check), has_token);
}

void recv_done_rule(Check& check) {
  const Shape& data = started_state(check).element(0);
  check.result(is_without_token(check, Opcode::kRecv, 0) ? data
                                                         : Shape::tuple({data, Shape::token()}));
}

void infeed_rule(Check& check) {
  if (takes_token(check, 0)) check.result(Shape::tuple({incoming_data(check), Shape::token()}));
}

void outfeed_rule(Check& check) {
  for (const Shape& shape : shapes_of(check.attributes(), Attr::kOutfeedShape)) {
    check.expect_operand(0, shape, check.exact());
  }
  check.result(takes_token(check, 1) ? Shape::token() : Shape::tuple({}));
}

void copy_start_rule(Check& check) {
  const Shape& source = check.operand(0);
  check.result(Shape::tuple({source, source, Shape::scalar(ElementType::kU32)}),
               check.exact(Match::kDimensionOrder));
}

void copy_done_rule(Check& check) {
  const Shape& destination = started_state(check).element(0);
  const Shape& source = started_state(check).element(1);
  const Match match = check.exact(Match::kAllButMemorySpace);
  if (!matches(source, destination, match)) {
    check.report(Operand{0}, Code::kOperandShape, "the copy's destination is unlike its source: ",
                 mismatch_text(source, destination, match));
  }
  check.result(destination, check.exact());
}

void done_rule(Check& check) {
  if (check.opcode() == Opcode::kAsyncDone) return async_done_rule(check);
  check.result(started_state(check).element(1));
}

}  // namespace hlod::verify
