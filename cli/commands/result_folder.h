// Where `hlod run --out` writes.
#pragma once

#include <list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/draft_file.h"

namespace hlod {

// Numbered series of arrays: 0.npy, 1.npy, ... and outfeed.0.npy, ... No file of the folder changes
// until all of them are written. Failures throw Error.
class ResultFolder {
 public:
  ResultFolder(std::string path, const std::string& name_in_messages);

  // `series` is "" for the module's results, and otherwise such as "outfeed.".
  void add(const std::string& series, std::string_view npy);
  // Also removes what an earlier run left beyond the end of each series, but none of `inputs`.
  void commit(const std::vector<std::string>& inputs);

 private:
  std::string path_of(const std::string& series, size_t number) const;

  const std::string path_;
  std::map<std::string, size_t> lengths_ = {{"", 0}};
  std::list<DraftFile> drafts_;
};

}  // namespace hlod
