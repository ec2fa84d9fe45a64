// What a kernel for a GPU exports. Each thread has one orbit, and shares nothing with the others.
#pragma once

#include "kernels/driver.hpp"
#include "kernels/launch.hpp"

namespace chaosweep::kernel {

template <class Model, template <class> class Method>
CHAOSWEEP_INLINE void enter_thread(const Launch& launch, unsigned thread) {
  if (thread >= launch.threads) {
    return;
  }
  Ticket& ticket = launch.tickets[thread];
  Call call = *ticket.call;
  call.first = ticket.orbit;
  call.count = call.first + 1;
  call.budget = launch.budget;
  call.useful_steps = 0;
  const Model model{};
  Lanes<Model> lanes(model);
  Method<Model> stepper(lanes, call);
  RepeatWatch<Model, Method<Model>> repeats(lanes, stepper, call);
  Driver<Model, Method<Model>, Borrowed>(lanes, stepper, repeats, call).run();
  ticket.steps = static_cast<unsigned short>(call.useful_steps);
  ticket.finished = !is_due(call.orbits[call.first], call);
}

}  // namespace chaosweep::kernel
