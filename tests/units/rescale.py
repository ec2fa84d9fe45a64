"""Rewrites a model in other units."""

import re

NAME = re.compile(r"(?<![\w.])([A-Za-z_]\w*)('*)")


class Units:
    """Each state is multiplied by the parameter `unit_STATE`, and the time by `unit_t`."""

    def __init__(self, job):
        orders = {}
        for name, primes in NAME.findall(job["model"]["equations"]):
            if primes:
                orders[name] = max(orders.get(name, 0), len(primes))
        self.job = job
        self.states = list(orders)
        self.velocities = {f"{name}_dot": name for name, order in orders.items() if order == 2}
        self.free = [name for name in orders if name not in job["model"].get("angles", [])]

    def of(self, name, order=0):
        """The unit of a state, of one of its derivatives, or of the time."""
        if name in self.velocities:
            return self.of(self.velocities[name], order + 1)
        return f"(unit_{name}/unit_t^{order})" if name in [*self.free, "t"] else f"unit_t^-{order}"

    def converted(self, expression):
        def old_value(match):
            name, primes = match.groups()
            known = name in [*self.states, *self.velocities, "t"]
            return f"({match[0]}/{self.of(name, len(primes))})" if known else match[0]

        return NAME.sub(old_value, expression) if isinstance(expression, str) else expression

    def rewritten(self, bystander_first):
        """The job in these units, with a state that relaxes on its own to `unit_other`."""
        model = dict(self.job["model"])
        lines = [self.converted(model["equations"]).strip(), "other' = (unit_other - other)/unit_t"]
        model["equations"] = "\n".join(reversed(lines) if bystander_first else lines)
        for key in {"requires", "constraints"} & set(model):
            model[key] = [self.converted(text) for text in model[key]]
        if "period" in model:
            model["period"] = f"unit_t*({model['period']})"
        parameters = self.job.get("parameters", {})
        initial = self.job.get("initial", {})
        return self.job | {
            "model": model,
            "parameters": {name: self.converted(value) for name, value in parameters.items()}
            | {f"unit_{name}": 1 for name in [*self.free, "t", "other"]},
            "initial": {
                name: f"{self.of(name)}*({self.converted(value)})"
                for name, value in initial.items()
            }
            | {"other": "unit_other/2"},
        }

    def drawn(self, random):
        """A value for each unit, between 1e-12 and 1e12."""
        return {
            f"unit_{name}": 10 ** random.uniform(-12, 12) for name in [*self.free, "t", "other"]
        }
