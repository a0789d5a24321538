// Parses a whole text while its statements are being bound. Parsing looks up no names, so for a
// large text it runs on a thread of its own.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <optional>
#include <vector>

#include "ir/document/repeats.h"
#include "ir/document/segmenter.h"
#include "ir/syntax/statement_parser.h"
#include "support/mutex.h"
#include "support/threads.h"

namespace hlod {

class ParseAhead {
 public:
  // Spans count from the start of their segment.
  struct Parsed {
    Statement statement;
    std::vector<Diagnostic> diagnostics;
  };
  struct Step {
    bool starts_segment = false;
    // At most one of these: a segment may be all comments.
    Parsed* parsed = nullptr;
    Repeat repeat;
  };
  struct Batch {
    std::vector<Step> steps;
    std::vector<Segmenter::Piece> segments;  // Those that start here.
    std::vector<LocalSpan> references;       // Of the repeats, one after another.
    std::vector<std::string_view> names;     // That the steps define.
    std::deque<Parsed> parsed;               // Used again and again, with the room that they have.
    size_t parsed_count = 0;
  };

  // Nobody else may use the caches meanwhile.
  ParseAhead(std::string_view text, ParseCaches& caches);
  ~ParseAhead();

  // Valid until the next call. Null at the end.
  Batch* next();

 private:
  bool fill(Batch& batch);
  bool add_step(Batch& batch);
  Parsed& parse(Batch& batch);
  void produce();
  void announce();
  void wait_until(auto is_ready);

  // The parsing thread's.
  std::string_view segment_, unsegmented_;
  Segmenter segmenter_;
  ParseCaches& caches_;
  std::vector<Diagnostic> diagnostics_;
  std::optional<StatementParser> parser_;
  Repeats repeats_;

  // Batches are counted from the start, and stand in a ring.
  std::array<Batch, 8> batches_;
  size_t handed_out_ = 0;
  std::atomic<size_t> filled_ = 0, returned_ = 0;
  std::atomic<bool> has_ended_ = false;
  Mutex mutex_;  // Guards nothing, but keeps an announcement from being missed.
  std::condition_variable progress_;
  Task producer_;
};

}  // namespace hlod
