// The plain records that the program and a kernel exchange.
#pragma once

#include "kernels/extremes.hpp"

namespace chaosweep::kernel {

/// The values are those of the result file's `status`.
enum class Status : unsigned char {
  ok = 0,
  not_finite = 1,
  step_limit = 2,
  section_not_reached = 3,
  invalid_start = 4,
  not_computed = 255,
};

/// What is known of an orbit whose status is `not_finite`.
enum class Failure : unsigned char {
  arithmetic,  ///< No step gave finite values. Another form of the equations may do so.
  boundary,    ///< It has reached the boundary of the equations' domain.
  unbounded,   ///< It has passed its bound, or grows without end.
};

/// Periods are those of the orbit's drive.
enum class TimeUnit : unsigned char { time, periods };

enum class Watch : unsigned char {
  time,     ///< Stop at `from`, and then every `spacing`.
  surface,  ///< Stop at each crossing after `from`, or once `spacing` has passed without one.
  exits,    ///< As `time`, but an exit condition ends the segment.
};

/// One side of a box: the values of a state within `reach` of `centre`, or of `centre` +- `turn`.
/// `turn` is 2 pi for an angle, and else 0.
struct Side {
  double centre;
  double reach;
  double turn;
};

/// A stretch of an orbit to integrate, and its stops: the points at which a sample is recorded.
/// Times count from the orbit's start.
struct Segment {
  double from = 0;
  double spacing = 0;
  double until = Format<double>::infinity;  ///< Ends a segment that watches the surface.
  int stops = 1;
  Watch watch = Watch::time;
  TimeUnit unit = TimeUnit::time;     ///< Of `from`, `spacing` and `until`.
  bool continues_after_wait = false;  ///< Go on after `spacing` passes with no crossing.
  /// A sample in one of these boxes ends the segment. Each has a side for every state.
  int box_count = 0;
  const Side* boxes = nullptr;
  /// If set, it takes the system's measured quantity at each stop, and crossings leave no sample.
  Extremes* extremes = nullptr;
};

/// How an orbit's pace, its mean step, has fallen since it was last as usual. Its steps since then
/// are cut into spans that double in length.
struct Slowdown {
  double reviewed = 0;    ///< The time of the last review.
  double usual_pace = 0;  ///< Over its whole life before the first span.
  long long windows = 0;  ///< Reviews since then.
  double span_start = 0;
  double paces[2] = {};   ///< In the last span, and in the one before.
  double first_pace = 0;  ///< Before the spans in which it shrank.
  int doublings = 0;      ///< The spans in a row in which it shrank.
  int records = 0;        ///< How many of these ended with a state larger than before.
};

/// The state of kernels/repeats.hpp for one orbit. Times are in periods if it is driven.
struct Repeat {
  double anchor_time = -1;  ///< Negative while it has no anchor.
  double next_anchor = 0;
  double cycle = 0;  ///< Above 0 if the orbit is paused, because it has returned after this time.
  double gap = 0;    ///< By which it then missed the anchor, relative to the scales.
  int anchors = 0;
  int crossings_left = 0;
  bool watched = false;
};

/// An orbit's earlier point, with one value for each variable in each array.
struct Anchor {
  static constexpr int arrays = 5;

  double* variables;
  double* changes;  ///< Until it returned.
  double* scales;
  double* rates;
  double* peaks;  ///< The largest scale at any anchor so far.
};

inline Anchor anchor_of(double* anchors, long long orbit, long long variables) {
  double* own = anchors + orbit * Anchor::arrays * variables;
  return {own, own + variables, own + 2 * variables, own + 3 * variables, own + 4 * variables};
}

/// A system has a kernel for each combination of these. An orbit moves between them by rules that
/// depend on it alone.
struct Form {
  bool operator==(const Form&) const = default;

  bool guarded = false;   ///< Its arithmetic has failed, so its equations avoid overflow.
  bool implicit = false;  ///< It is stiff.
};

/// The state of kernels/stiffness.hpp for one orbit.
struct Stiffness {
  double explicit_step = 0;  ///< The last before it turned implicit; 0 while it is explicit.
  double since = 0;          ///< The time when it did.
  long long steps = 0;       ///< Its steps by then; or while it is explicit, those to wait for.
  int returns = 0;           ///< How often the implicit method has not paid.
};

/// An orbit at a step's end. Its variables and constants lie in arrays beside it.
struct Orbit {
  double start_time = 0;
  double period = 0;  ///< Steps land on its multiples. The time is `periods * period + phase`.
  double periods = 0;
  double phase = 0;
  double next_step = 0;
  double last_step = 0;       ///< As the method wanted it.
  double step_reduction = 0;  ///< Shortens Taylor steps; a rough logarithm.
  double bound = 0;           ///< A state beyond it is unbounded.
  /// A segment that ends inside a step leaves the orbit at that step's start, and the next segment
  /// repeats the step. Stops up to this time into the step are already recorded.
  double consumed = -1;
  double last_stop = 0;     ///< In the segment's unit. The wait for a crossing starts here.
  double window_start = 0;  ///< The time when the present window of `stall_window` steps began.
  double last_switch = 0;   ///< When an event last cut a step.
  long long steps = 0;
  long long max_steps = 0;
  Segment segment;
  Slowdown slowdown;
  Repeat repeat;
  Stiffness stiffness;
  int recorded = 0;  ///< Stops of this segment so far.
  int chatter = 0;   ///< Switches in a row with no progress between them.
  Status status = Status::ok;
  Failure failure = Failure::arithmetic;
  bool bound_given = false;  ///< By the job. Then nothing else counts as running away.
  Form form;
  bool finished = false;  ///< The segment is done, or the orbit has failed.
};

/// A sample is the time, a mark, and then the orbit's variables.
inline constexpr int sample_header = 2;
inline constexpr int mark_fall = -3;
inline constexpr int mark_rise = -2;
inline constexpr int mark_time = -1;  ///< A mark from 0 up is the number of an exit.

/// What happens to an orbit when an event fires.
enum class Outcome : unsigned char {
  none,     ///< It never fires. Its guard is the condition of another event.
  record,   ///< The crossing is a stop of a segment that watches the surface. The step goes on.
  restart,  ///< The step ends there, the event's assignments are made, and a new step begins.
  exit,     ///< A segment that watches exits ends there.
  fail,     ///< The orbit has reached the boundary of the equations' domain.
};

/// An event fires where its guard changes sign in its direction, while its condition is positive.
/// At any other change of sign, only `side` changes.
struct EventRule {
  Outcome outcome;
  int side;            ///< The variable that holds the guard's present sign.
  int direction = 0;   ///< 1 up, -1 down, 0 both.
  int condition = -1;  ///< The event whose guard is the condition, or -1.
  int label = -1;      ///< The mark of an exit's sample.
  /// Crossings with less than `Call::least_change` do not fire. It suits a guard that is a rate,
  /// which jitters about 0 on an orbit at rest.
  bool ignores_jitter = false;
  bool controls_step = false;  ///< The guard is nonlinear, so the steps must resolve it too.
  /// For `restart`: a variable that its assignments set to 1 or -1 if the state just before it is a
  /// stop, as a rise or a fall through the surface would be. -1 if there is none.
  int mark = -1;
  /// A variable. While it is 0 the guard is constant, and is not looked at. -1 if there is none.
  int awake = -1;
  /// If the guard is a quantity whose moments are gathered: the first of their variables. Else -1.
  int moments = -1;
};

/// The variables that hold a quantity's moments, in their order.
enum Moment : int {
  moment_origin,   ///< A value of the quantity. The next two are taken about it.
  moment_sum,      ///< The integral over time of the quantity less the origin.
  moment_squares,  ///< That of the square.
  moment_low,
  moment_high,
  moment_count
};

/// The values that an event's assignments can use beside the orbit's own.
enum EventArgument : int {
  new_side,   ///< The guard's sign after the crossing.
  overshoot,  ///< How far past 0 the guard jumped, if it did not get there continuously.
  jumped,     ///< 1 if it did not, and else 0.
  span,       ///< The step that the method wanted, or the orbit's age if that is less.
  event_arguments
};

struct Call {
  Orbit* orbits;
  double* variables;        ///< [orbit][variable]
  const double* constants;  ///< [orbit][constant]
  double* samples;          ///< [orbit][stop][sample_header + variable]
  double* peaks;            ///< [orbit][state], for kernels/limits.hpp.
  /// These four are for kernels/repeats.hpp: the anchors, a 1 for each state to compare, their
  /// number, and the relative gap within which an orbit repeats.
  double* anchors;
  const char* compared;
  int compared_count;
  double repeat_gap;
  long long count;
  long long first;  ///< The orbits before this one are finished.
  long long sample_stride;
  long long budget;  ///< Steps of the whole pack, after which the call returns.
  double tolerance;
  /// A crossing is jitter if the guard changes by less than this part of its magnitude in a step.
  double least_change;
  bool pairs;  ///< Compute series for two vectors at once, if the kernel can. It changes no bit.
  Form form;   ///< Work on the orbits that have this form, and not on the others.
  /// Above 0 if orbits may move between the explicit and the implicit method. See `looks_stiff`.
  double stiff_motion;
  long long lane_steps;    ///< Out: steps taken, times the number of lanes.
  long long useful_steps;  ///< Out: those in which the lane held an orbit.
};

inline bool is_due(const Orbit& orbit, const Call& call) {
  return !orbit.finished && orbit.form == call.form;
}

/// More switches in a row than this, with no progress in time, would go on for ever.
inline constexpr int chatter_limit = 100;

}  // namespace chaosweep::kernel
