// A folder with the source of one plugin.
#pragma once

#include <string>

namespace hlod {

// Failures throw Error.
class Project {
 public:
  explicit Project(const std::string& folder);

  const std::string& folder() const { return folder_; }  // Absolute.
  const std::string& name() const { return name_; }
  std::string library_path() const { return folder_ + "/build/" + name_ + ".so"; }

  // Writes a working pass with a sample and a test. Overwrites nothing.
  void scaffold() const;
  // The compiler's messages go to standard error. If it fails, the old library stays.
  void build() const;
  // Whether a change to that file calls for a build.
  bool is_source(const std::string& path) const;

 private:
  std::string folder_, name_;
};

}  // namespace hlod
