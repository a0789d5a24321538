#include "cache/store.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <vector>

namespace hlod {
namespace {

Digest key(int n) { return digest_of(std::to_string(n)); }
std::string value(int n) {
  return std::string(5000, static_cast<char>('a' + n % 26)) + std::to_string(n);
}

class StoreTest : public testing::Test {
 protected:
  ~StoreTest() override { std::filesystem::remove_all(folder_); }

  Store open(int64_t capacity = 1 << 24) {
    return {folder_, capacity, [this](const std::string& text) { warnings_.push_back(text); }};
  }

  std::string folder_ = testing::TempDir() + "hlod-store-" + std::to_string(getpid());
  std::vector<std::string> warnings_;
};

TEST(DigestTest, BoundariesBetweenPartsCount) {
  EXPECT_NE(DigestBuilder().add("ab").add("c").finish(),
            DigestBuilder().add("a").add("bc").finish());
  EXPECT_NE(DigestBuilder().add("").finish(), DigestBuilder().finish());
}

TEST_F(StoreTest, RemembersAcrossConnectionsUntilCleared) {
  Store first = open(), second = open();
  EXPECT_EQ(second.find(key(1)), std::nullopt);
  first.insert(key(1), value(1));
  first.insert(key(2), "");
  EXPECT_EQ(second.find(key(1)), value(1));
  EXPECT_EQ(second.find(key(2)), "");
  const Store::Statistics statistics = first.statistics().value();
  EXPECT_EQ(std::tuple(statistics.entries, statistics.hits, statistics.misses),
            std::tuple(2, 2, 1));

  EXPECT_TRUE(first.clear());
  EXPECT_EQ(second.find(key(1)), std::nullopt);
  EXPECT_EQ(warnings_, std::vector<std::string>());
}

TEST_F(StoreTest, DropsTheLeastRecentlyUsedPastItsCapacity) {
  constexpr int kCapacity = 200'000;
  Store store = open(kCapacity);
  for (int n = 0; n < 100; ++n) {
    store.insert(key(n), value(n));
    ASSERT_EQ(store.find(key(0)), value(0));
    ASSERT_LE(std::filesystem::file_size(store.path()), kCapacity);
  }
  EXPECT_EQ(store.find(key(1)), std::nullopt);
  EXPECT_EQ(store.find(key(99)), value(99));

  store.insert(key(100), std::string(kCapacity / 2, 'x'));
  EXPECT_EQ(store.find(key(100)), std::nullopt);
  EXPECT_EQ(store.find(key(98)), value(98));
}

TEST_F(StoreTest, DamageAnywhereNeverGivesAWrongValue) {
  std::mt19937 chance(1);
  for (int round = 0; round < 150; ++round) {
    std::filesystem::remove_all(folder_);
    Store writer = open();
    for (int n = 0; n < 4; ++n) writer.insert(key(n), value(n));
    const size_t size = std::filesystem::file_size(writer.path());
    if (round % 10 == 0) {
      std::filesystem::resize_file(writer.path(), chance() % size);
    } else {
      std::fstream file(writer.path(), std::ios::in | std::ios::out | std::ios::binary);
      for (int i = 0; i < round; ++i) {
        file.seekp(static_cast<std::streamoff>(chance() % size)).put(static_cast<char>(chance()));
      }
    }
    Store reader = open();
    for (int n = 0; n < 4; ++n) ASSERT_EQ(reader.find(key(n)).value_or(value(n)), value(n));
  }
  EXPECT_FALSE(warnings_.empty());
}

TEST_F(StoreTest, StartsAfreshOnAFileThatIsNoDatabase) {
  Store store = open();
  std::filesystem::create_directories(folder_);
  std::ofstream(store.path()) << value(0);
  EXPECT_EQ(store.find(key(1)), std::nullopt);
  store.insert(key(1), value(1));
  EXPECT_EQ(store.find(key(1)), value(1));
  ASSERT_EQ(warnings_.size(), 1);
  EXPECT_NE(warnings_[0].find("damaged"), std::string::npos);
}

TEST_F(StoreTest, WarnsOnceWhereItCannotBeCreated) {
  std::ofstream(folder_) << "a file where the folder should be";
  Store store = open();
  store.insert(key(1), value(1));
  EXPECT_EQ(store.find(key(1)), std::nullopt);
  EXPECT_FALSE(store.statistics());
  EXPECT_EQ(warnings_.size(), 1);
}

TEST_F(StoreTest, ServesThreadsThroughSharedAndSeparateConnections) {
  Store shared = open(), separate = open();
  std::vector<std::jthread> threads;
  for (Store* store : {&shared, &shared, &separate}) {
    threads.emplace_back([store] {
      for (int n = 0; n < 30; ++n) {
        store->insert(key(n), value(n));
        EXPECT_EQ(store->find(key(n)), value(n));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(warnings_, std::vector<std::string>());
}

}  // namespace
}  // namespace hlod
