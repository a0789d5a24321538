// Parses a whole text while its statements are being bound. Parsing looks up no names, so for a
// large text it runs on a thread of its own.
#pragma once

#include <array>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "ir/text/segmenter.h"
#include "ir/text/statement_parser.h"

namespace hlod {

class ParseAhead {
 public:
  struct Step {
    Segmenter::Piece new_segment;  // Of no bytes, if the last one goes on.
    bool has_statement = false;    // A segment may be all comments.
    std::string_view name;         // Of the statement.
    std::vector<Diagnostic> diagnostics;
    Statement statement;  // Its spans count from the start of its segment.
  };

  // Nobody else may use the caches meanwhile.
  ParseAhead(std::string_view text, ParseCaches& caches);
  ~ParseAhead();

  // The next steps, valid until the next call. None at the end.
  std::span<Step> next();

 private:
  struct Batch {
    std::vector<Step> steps;  // Used again and again, with the room that their lists have.
    size_t size = 0;
  };

  bool fill(Batch& batch);
  bool parse_step(Step& step);
  void produce();

  // The parsing thread's.
  std::string_view segment_, unsegmented_;
  Segmenter segmenter_;
  ParseCaches& caches_;
  std::vector<Diagnostic> diagnostics_;
  std::optional<StatementParser> parser_;

  // Batches are counted from the start, and stand in a ring.
  std::array<Batch, 8> batches_;
  std::mutex mutex_;
  std::condition_variable progress_;
  size_t filled_ = 0, handed_out_ = 0, returned_ = 0;
  bool has_ended_ = false;
  std::future<void> producer_;
};

}  // namespace hlod
