// What a row yields.
#pragma once

#include <string>
#include <vector>

namespace pk::bench {

// Lower is better.
struct Figure {
  std::string side;
  double value = 0;
};

struct Outcome {
  std::string row;
  std::string unit = "us";
  std::vector<Figure> figures;  // Polykern's first
  std::string error;            // in place of figures
  std::vector<std::string> absent_peers;
};

struct Machine {
  std::string backend;
  std::string device;
  std::string driver;
};

}  // namespace pk::bench
