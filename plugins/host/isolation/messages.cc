#include "plugins/host/isolation/messages.h"

namespace hlod {
namespace {

template <typename Key>
void write_ids(RecordWriter& out, const std::vector<Key>& ids) {
  out.list(ids, [&](Key id) { out.number(id.index); });
}

template <typename Key>
void read_ids(RecordReader& in, std::vector<Key>& ids) {
  in.list([&] { ids.push_back({static_cast<uint32_t>(in.number())}); });
}

}  // namespace

void write(RecordWriter& out, const std::vector<PassInfo>& passes) {
  out.list(passes, [&](const PassInfo& pass) {
    out.text(pass.name).text(pass.alias).text(pass.description).number(pass.is_pure);
    out.list(pass.options, [&](const OptionInfo& option) {
      out.text(option.name);
      out.number(static_cast<uint64_t>(option.type));
      out.text(option.default_value).text(option.description);
    });
    out.list(pass.rules, [&](const RuleInfo& rule) { out.text(rule.name).text(rule.description); });
  });
}

std::vector<PassInfo> read_passes(RecordReader& in) {
  std::vector<PassInfo> passes;
  in.list([&] {
    PassInfo pass{in.text(), in.text(), in.text(), in.flag()};
    in.list([&] {
      pass.options.push_back({in.text(), in.choice(OptionType::kText), in.text(), in.text()});
    });
    in.list([&] { pass.rules.push_back({in.text(), in.text()}); });
    passes.push_back(std::move(pass));
  });
  return passes;
}

void write(RecordWriter& out, const PassCall& call) {
  out.text(call.pass);
  out.list(call.options, [&](const auto& option) { out.text(option.first).text(option.second); });
  out.number(static_cast<uint64_t>(call.stage));
  out.number(call.wants_remarks);
  out.number(call.wants_steps);
  write_ids(out, call.backlog.instructions);
  write_ids(out, call.backlog.users_changed);
  write_ids(out, call.backlog.computations);
  write_ids(out, call.backlog.callers_changed);
  out.number(call.backlog.header);
  out.number(call.backlog.everything);
}

PassCall read_call(RecordReader& in) {
  PassCall call{.pass = in.text()};
  in.list([&] {
    std::string name = in.text();
    call.options.emplace(std::move(name), in.text());
  });
  call.stage = in.choice(Stage::kLate);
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

void write(RecordWriter& out, const PassOutcome& outcome) {
  out.list(outcome.remarks, [&](const Remark& r) {
    out.text(r.pass).text(r.rule).text(r.computation).text(r.instruction).text(r.message);
    out.number(r.applied);
  });
  out.number(static_cast<uint64_t>(outcome.changes_seen));
}

PassOutcome read_outcome(RecordReader& in) {
  PassOutcome outcome;
  in.list([&] {
    outcome.remarks.push_back({in.text(), in.text(), in.text(), in.text(), in.text(), in.flag()});
  });
  outcome.changes_seen = in.choice(ChangesSeen::kOwnEdits);
  return outcome;
}

}  // namespace hlod
