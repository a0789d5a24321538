#include "daemon/plugins/isolation/wire.h"

#include "ir/error.h"

namespace hlod {
namespace {

template <typename Key>
void write_ids(WireWriter& out, const std::vector<Key>& ids) {
  out.list(ids, [&](Key id) { out.number(id.index); });
}

template <typename Key>
void read_ids(WireReader& in, std::vector<Key>& ids) {
  in.list([&] { ids.push_back({static_cast<uint32_t>(in.number())}); });
}

void write_texts(WireWriter& out, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) out.text(text);
}

}  // namespace

// Seven bits to a byte, lowest first; the eighth says that more follow.
void WireWriter::number(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
}

void WireWriter::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
}

void WireWriter::ints(IntSpan values) {
  list(values, [&](int64_t value) { number(value); });
}

uint64_t WireReader::number() {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    require(!rest_.empty() && shift < 64);
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

std::string_view WireReader::view() {
  const uint64_t size = number();
  require(size <= rest_.size());
  const std::string_view value = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return value;
}

Ints WireReader::ints() {
  Ints values;
  list([&] { values.push_back(static_cast<int64_t>(number())); });
  return values;
}

void WireReader::require(bool condition) {
  if (!condition) throw Error("damaged the memory of its process: what came back makes no sense");
}

void write(WireWriter& out, const std::vector<PassInfo>& passes) {
  out.list(passes, [&](const PassInfo& pass) {
    write_texts(out, {pass.name, pass.alias, pass.description});
    out.list(pass.options, [&](const OptionInfo& option) {
      out.text(option.name);
      out.number(static_cast<uint64_t>(option.type));
      write_texts(out, {option.default_value, option.description});
    });
    out.list(pass.rules, [&](const RuleInfo& rule) {
      write_texts(out, {rule.name, rule.description});
    });
  });
}

std::vector<PassInfo> read_passes(WireReader& in) {
  std::vector<PassInfo> passes;
  in.list([&] {
    PassInfo pass{in.text(), in.text(), in.text()};
    in.list([&] {
      pass.options.push_back({in.text(), in.choice(OptionType::kText), in.text(), in.text()});
    });
    in.list([&] { pass.rules.push_back({in.text(), in.text()}); });
    passes.push_back(std::move(pass));
  });
  return passes;
}

void write(WireWriter& out, const PassCall& call) {
  out.text(call.pass);
  out.list(call.options, [&](const auto& option) {
    write_texts(out, {option.first, option.second});
  });
  out.number(call.wants_remarks);
  out.number(call.wants_steps);
  write_ids(out, call.backlog.instructions);
  write_ids(out, call.backlog.users_changed);
  write_ids(out, call.backlog.computations);
  write_ids(out, call.backlog.callers_changed);
  out.number(call.backlog.header);
  out.number(call.backlog.everything);
}

PassCall read_call(WireReader& in) {
  PassCall call{.pass = in.text()};
  in.list([&] {
    std::string name = in.text();
    call.options.emplace(std::move(name), in.text());
  });
  call.wants_remarks = in.flag();
  call.wants_steps = in.flag();
  read_ids(in, call.backlog.instructions);
  read_ids(in, call.backlog.users_changed);
  read_ids(in, call.backlog.computations);
  read_ids(in, call.backlog.callers_changed);
  call.backlog.header = in.flag();
  call.backlog.everything = in.flag();
  return call;
}

void write(WireWriter& out, const PassOutcome& outcome) {
  out.list(outcome.remarks, [&](const Remark& r) {
    write_texts(out, {r.pass, r.rule, r.computation, r.instruction, r.message});
    out.number(r.applied);
  });
  out.number(static_cast<uint64_t>(outcome.following));
}

PassOutcome read_outcome(WireReader& in) {
  PassOutcome outcome;
  in.list([&] {
    outcome.remarks.push_back({in.text(), in.text(), in.text(), in.text(), in.text(), in.flag()});
  });
  outcome.following = in.choice(Following::kSawOwnEdits);
  return outcome;
}

}  // namespace hlod
