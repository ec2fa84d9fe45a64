// Serves the explorer's page and its requests on loopback, to whoever holds the token.
#pragma once

#include <filesystem>

#include "backends/engine.hpp"

namespace chaosweep::explorer {

struct ServerOptions {
  std::filesystem::path job;  ///< The first view, if not empty.
  int port = 0;               ///< 0 for any that is free.
  int threads = 1;
  Engine engine = {};
};

/// Is told the page's address, token included, once the server listens.
using Announce = std::function<void(const std::string& address, int port)>;

/// Returns when the monitor says stop.
void serve(const ServerOptions& options, const Announce& announce, const Monitor& monitor);

}  // namespace chaosweep::explorer
