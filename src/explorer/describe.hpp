// What the page needs to know to offer its controls.
#pragma once

#include "job/job.hpp"

namespace chaosweep::explorer {

/// The built-in models, and the keys of each analysis with their help.
Value describe_choices();

/// The states, knobs, bodies and theory of the request's model, of which some names may be `swept`.
Value describe_model(const Value& request);

/// Describes a job file for the page's first view: its model (inlined), its axes and its analyses.
Value describe_job(const std::filesystem::path& path);

}  // namespace chaosweep::explorer
