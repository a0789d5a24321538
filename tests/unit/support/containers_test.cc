// The hand-made containers, each against a plain model under random operations.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "ir/core/module.h"
#include "ir/document/segment_tree.h"
#include "ir/syntax/characters.h"

namespace hlod {
namespace {

TEST(SmallList, BehavesLikeAVector) {
  std::mt19937 random(1);
  SmallList<uint32_t, 3> list;
  std::vector<uint32_t> model;
  for (uint32_t step = 0; step < 5000; ++step) {
    const auto place = static_cast<ptrdiff_t>(random() % (model.size() + 1));
    if (random() % 20 == 0) {
      model.resize(random() % 20);
      list.resize(model.size());
    } else if (random() % 2 == 0 || place == std::ssize(model)) {
      model.insert(model.begin() + place, step);
      list.insert(list.begin() + place, step);
    } else {
      model.erase(model.begin() + place);
      list.erase(list.begin() + place, list.begin() + place + 1);
    }
    list = SmallList(list);
    ASSERT_EQ(std::vector(list.begin(), list.end()), model);
  }
}

TEST(Name, ACopyOutlivesWhatTheOriginalBorrows) {
  std::string text = "add.1";
  const Name borrowed = Name::borrowed(text);
  Name copy;
  copy = borrowed;
  text[0] = 'o';
  EXPECT_EQ(borrowed.view(), "odd.1");
  EXPECT_EQ(copy.view(), "add.1");
}

TEST(NameTable, FindsWhatIsLeftAfterRemovals) {
  std::mt19937 random(2);
  Module module;
  const ComputationId scope = module.add(Computation{.name = "main"});
  std::map<std::string, InstructionId> model;
  for (int step = 0; step < 20000; ++step) {
    const std::string name = "v." + std::to_string(random() % (10 + step / 50));
    InstructionId& id = model[name];
    ASSERT_EQ(module.find(scope, name), id) << name;
    if (id) {
      module.remove(std::exchange(id, {}));
    } else {
      id = module.add(scope, {.name = Name(name)});
    }
  }
}

class Segments : public testing::Test {
 protected:
  void check() {
    SegmentTree::Length start;
    SegmentId previous;
    for (const auto& [id, length] : model_) {
      ASSERT_EQ(tree_.start(id).bytes, start.bytes);
      ASSERT_EQ(tree_.start(id).line_ends, start.line_ends);
      ASSERT_EQ(tree_.at_offset(start.bytes + length.bytes - 1), id);
      ASSERT_EQ(tree_.at_line(start.line_ends), id);
      ASSERT_EQ(tree_.previous(id), previous);
      ASSERT_TRUE(!previous || tree_.next(previous) == id);
      start = {start.bytes + length.bytes, start.line_ends + length.line_ends};
      previous = id;
    }
    ASSERT_EQ(tree_.last(), previous);
    ASSERT_EQ(tree_.total().bytes, start.bytes);
  }

  SegmentTree tree_;
  std::vector<std::pair<SegmentId, SegmentTree::Length>> model_;
};

TEST_F(Segments, GrowToThreeLevelsAndShrinkToNothingTwice) {
  std::minstd_rand random(3);
  const auto below = [&](size_t end) { return static_cast<uint32_t>(random() % end); };
  for (const bool appends : {true, false}) {
    while (appends && model_.size() < 2000) {
      const std::vector<SegmentTree::Length> run(below(100), {1 + below(100), 1});
      tree_.append(run);
      for (const auto length : run)
        model_.push_back({{static_cast<uint32_t>(model_.size())}, length});
    }
    while (model_.size() < 2500) {
      const auto place = model_.begin() + below(model_.size() + 1);
      const SegmentTree::Length length{1 + below(100), 1 + below(3)};
      const SegmentId before = place == model_.end() ? SegmentId{} : place->first;
      model_.insert(place, {tree_.insert(length, before), length});
      if (model_.size() % 500 == 0) check();
    }
    while (!model_.empty()) {
      const auto place = model_.begin() + below(model_.size());
      tree_.erase(place->first);
      model_.erase(place);
      if (model_.size() % 500 == 0) check();
    }
  }
}

TEST(Characters, BlocksAgreeWithSingleCharactersAtEveryPlace) {
  for (const size_t size : {1, 15, 16, 17, 40}) {
    for (int c = 0; c < 256; ++c) {
      std::string text(size, 'a');
      const size_t place = c % size;
      text[place] = static_cast<char>(c);
      for (size_t at = 0; at <= size; ++at) {
        const bool is_ahead = at <= place;
        ASSERT_EQ(find_name_end(text, at), is_ahead && !is_name_part(text[place]) ? place : size);
        ASSERT_EQ(find_line_end(text, at), is_ahead && is_line_end(text[place]) ? place : size);
      }
    }
  }
}

}  // namespace
}  // namespace hlod
