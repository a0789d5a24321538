// Collectives among simulated devices, and what validation makes of them.
#include "ir/eval/lockstep.h"

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "ir/eval/device_groups.h"
#include "tests/unit/ir/eval/rewrites.h"

namespace hlod::test {
namespace {

// `x` is {10 d, 10 d + 1} on device d.
std::string on_devices(const std::string& header, const std::string& rest) {
  return "HloModule m" + header + R"(
    sum { a = s32[] parameter(0)
      b = s32[] parameter(1)
      ROOT c = s32[] add(a, b) }
    total { t = s32[2] parameter(0)
      ROOT all = s32[2] all-reduce(t), replica_groups={{0,1},{2,3}}, to_apply=sum,
        channel_id=9, use_global_device_ids=true }
    same { ROOT s = s32[2] parameter(0) }
    small { v = s32[2] parameter(0)
      first = s32[1] slice(v), slice={[0:1]}
      scalar = s32[] reshape(first)
      limit = s32[] constant(45)
      ROOT less = pred[] compare(scalar, limit), direction=LT }
    ENTRY main { x = s32[2] parameter(0)
      )" +
         rest + "\n}";
}

std::string results(const std::string& header, const std::string& rest) {
  const auto document = verified(on_devices(header, rest));
  const Module& module = document->module();
  EvaluationContext context;
  context.devices().counts = device_counts_of(module.header());
  std::vector<std::vector<Literal>> arguments;
  for (int64_t device = 0; device < context.devices().count(); ++device) {
    Literal x(Shape::array(ElementType::kS32, {2}));
    for (int64_t i = 0; i < 2; ++i) x.set_integer(i, 10 * device + i);
    arguments.push_back({x});
  }
  std::vector<std::string> texts;
  for (const Literal& result :
       eval::evaluate_in_lockstep(module, module.entry(), arguments, context)) {
    Ints numbers;
    for (const Literal* array : arrays_of(result)) {
      for (int64_t i = 0; i < array->shape().element_count(); ++i)
        numbers.push_back(array->integer(i));
    }
    texts.push_back(absl::StrJoin(numbers, " "));
  }
  return absl::StrJoin(texts, " | ");
}

constexpr const char* kGrid = ", replica_count=2, num_partitions=2";
constexpr const char* kFourReplicas = ", replica_count=4";

TEST(Lockstep, ExchangesValuesInEachGroupMode) {
  for (const auto& [root, expected] : std::initializer_list<std::array<std::string, 2>>{
           {"s32[2] all-reduce(x), channel_id=1, replica_groups=mesh['a'=2,'b'=2] {'a'}, "
            "use_global_device_ids=true, to_apply=sum",
            "20 22 | 40 42 | 20 22 | 40 42"},
           {"u32[] replica-id()", "0 | 0 | 1 | 1"},
           {"u32[] partition-id()", "0 | 1 | 0 | 1"},
           {"s32[2] all-reduce(x), replica_groups={}, to_apply=sum",
            "20 22 | 40 42 | 20 22 | 40 42"},
           {"s32[2] all-reduce(x), channel_id=1, replica_groups={{0},{1}}, to_apply=sum",
            "10 12 | 10 12 | 50 52 | 50 52"},
           {"s32[4] all-gather(x), channel_id=1, replica_groups={{3,0},{1,2}}, dimensions={0}, "
            "use_global_device_ids=true",
            "30 31 0 1 | 10 11 20 21 | 10 11 20 21 | 30 31 0 1"},
           {"s32[1] reduce-scatter(x), replica_groups={}, dimensions={0}, to_apply=sum",
            "20 | 40 | 22 | 42"},
           {"s32[2] all-to-all(x), channel_id=1, replica_groups={{0,1}}, dimensions={0}",
            "0 10 | 1 11 | 20 30 | 21 31"},
           {"(s32[2], s32[2]) all-to-all(x, x), replica_groups={{1,0}}",
            "20 21 0 1 | 30 31 10 11 | 20 21 0 1 | 30 31 10 11"},
           {"s32[2] collective-permute(x), channel_id=1, source_target_pairs={{0,1}}",
            "0 0 | 0 1 | 0 0 | 20 21"},
           {"s32[2] collective-broadcast(x), replica_groups={{1,0}}",
            "20 21 | 30 31 | 20 21 | 30 31"}}) {
    EXPECT_EQ(results(kGrid, "ROOT r = " + root), expected) << root;
  }
}

TEST(Lockstep, BroadcastsFromADynamicRoot) {
  EXPECT_EQ(results(kFourReplicas, R"(root = s32[1] constant({1})
      ROOT r = s32[2] collective-broadcast(x, root), replica_groups={{0,1},{3,2}}, has_dynamic_root=true)"),
            "10 11 | 10 11 | 20 21 | 20 21");
}

TEST(Lockstep, FollowsGroupsThatTakeDifferentPaths) {
  EXPECT_EQ(results(kFourReplicas, R"(start = s32[2] call(x), to_apply=total
      ROOT r = s32[2] while(start), condition=small, body=total)"),
            "80 96 | 80 96 | 50 52 | 50 52");
  const auto branch = [](const std::string& on) {
    return results(kFourReplicas, "start = s32[2] call(x), to_apply=total\n" + on + R"(
      ROOT r = s32[2] conditional(p, x, x), true_computation=total, false_computation=same)");
  };
  EXPECT_EQ(branch("p = pred[] call(start), to_apply=small"), "10 12 | 10 12 | 20 21 | 30 31");
  expect_error([&] { branch("id = u32[] replica-id()\n p = pred[] convert(id)"); },
               "only a part of its group");
}

TEST(Lockstep, TakesTheNumberOfDevicesFromTheHeaderThenFromTheCollectives) {
  const auto counts = [](const std::string& header, const std::string& root) {
    const auto document = verified(
        "HloModule m" + header + "\nENTRY e { x = s32[2] parameter(0)\n ROOT r = " + root + "\n}");
    const auto [replicas, partitions] =
        eval::devices_to_simulate(std::array<const Module*, 1>{&document->module()});
    return Ints{replicas, partitions};
  };
  EXPECT_EQ(counts(kGrid, "s32[2] negate(x)"), (Ints{1, 1}));
  EXPECT_EQ(counts(kGrid, "u32[] replica-id()"), (Ints{2, 2}));
  EXPECT_EQ(counts(", num_partitions=8", "u32[] replica-id()"), (Ints{1, 8}));
  EXPECT_EQ(counts("", "u32[] partition-id()"), (Ints{1, 4}));
  EXPECT_EQ(counts("", "s32[6] all-gather(x), replica_groups={}, dimensions={0}"), (Ints{3, 1}));
  EXPECT_EQ(counts("",
                   "s32[4] all-gather(x), channel_id=1, replica_groups=[4,2]<=[8], dimensions={0}, "
                   "use_global_device_ids=true"),
            (Ints{1, 8}));
}

TEST(Lockstep, LetsValidationTellGroupsApart) {
  for (const std::string user : {"negate(rows)", "custom-call(rows), custom_call_target=\"k\""}) {
    const std::string text = on_devices(kFourReplicas, R"(
      columns = s32[2] all-reduce(x), replica_groups={{0,2},{1,3}}, to_apply=sum
      reordered = s32[2] all-reduce(x), replica_groups={{3,2},{1,0}}, to_apply=sum
      rows = s32[2] all-reduce(x), replica_groups={{0,1},{2,3}}, to_apply=sum
      ROOT r = s32[2] )" + user);
    const Validation right = validate_rewrites(text, {{"rows", "reordered"}});
    EXPECT_FALSE(right.mismatch);
    EXPECT_TRUE(right.unchecked.empty());
    expect_contains(validate_rewrites(text, {{"rows", "columns"}}).mismatch.value().description,
                    "on device 0");
  }
}

}  // namespace
}  // namespace hlod::test
