#include "explorer/skeleton.hpp"

#include "explorer/json.hpp"
#include "explorer/limits.hpp"
#include "explorer/map.hpp"
#include "explorer/request.hpp"
#include "sweep/sweep.hpp"
#include "sweep/threads.hpp"

namespace chaosweep::explorer {
namespace {

/// The tables with one value in each row, and as `section` the state's value at each return.
std::vector<Array> skeleton_arrays(const Model& model, const std::vector<Table>& tables,
                                   int state) {
  const Family& family = *std::ranges::find_if(
      model.families, [&](const Family& each) { return state < each.first + each.size(); });
  std::vector<Array> arrays;
  for (const Table& table : tables) {
    const Variable& variable = table.variable;
    if (variable.name == "branch_section_" + family.name) {
      std::vector<double> values;
      for (std::size_t at = state - family.first; at < table.numbers.size(); at += family.size()) {
        values.push_back(table.numbers[at]);
      }
      arrays.push_back(reals("section", values));
    } else if (variable.extents.size() == 1 && !variable.extents[0].name.ends_with("_node")) {
      arrays.push_back(reals(variable.name, table.numbers));
    }
  }
  return arrays;
}

}  // namespace

Task skeleton_task(const Value& request, Compiles& compiles, int threads) {
  const Value document = document_of(request);
  const std::shared_ptr<CheckedJob> job = explorable_job(document);
  if (job->analyses[0].name != "continuation") {
    refuse({}, "branches come from a job with [continuation]");
  }
  const Value& name = required(request, "state");
  const int state =
      job->problem->model.state_index(text_of(name, "`state`"), name.where, "`state`");
  const auto work = [job, document, state, &compiles, threads](Reply& reply) {
    const Engine engine =
        compiles.wait_for(*job, document, reply.monitor, [&](const std::string& text) {
          reply.send(object({{"warning", {text}}}));
        });
    with_threads(threads, [&] { Sweep(*job, engine, reply.monitor).prepare(0); });
    const std::unique_ptr<Finisher> finisher = job->analyses[0]->preparation()->finisher();
    reply.send(object({{"remarks", array(finisher->warnings())}}),
               skeleton_arrays(job->problem->model, finisher->tables(), state));
  };
  return {work, map_time_limit};
}

}  // namespace chaosweep::explorer
