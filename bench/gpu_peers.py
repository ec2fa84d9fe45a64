"""The forced pendulum on a GPU, as a user would write it: with diffrax, and as a CuPy kernel.

A peer takes orbits as rows of F_d, phi and phi_dot, a number of periods and a tolerance. It returns
the rows of phi and phi_dot at the end.
"""

import math
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import cupy
import diffrax
import jax
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Peer = Callable[[Array, int, float], Array]

PERIOD = 3 * math.pi

# Otherwise JAX takes most of the device's memory from the other codes.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_enable_x64", True)

# Dormand and Prince's pair 5(4), with one orbit to a thread.
_KERNEL = """
extern "C" __global__ void pendulum(double* orbits, int count, double end, double tolerance) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const double c[7] = {0, 1./5, 3./10, 4./5, 8./9, 1, 1};
  const double a[7][6] = {{}, {1./5}, {3./40, 9./40}, {44./45, -56./15, 32./9},
      {19372./6561, -25360./2187, 64448./6561, -212./729},
      {9017./3168, -355./33, 46732./5247, 49./176, -5103./18656},
      {35./384, 0, 500./1113, 125./192, -2187./6784, 11./84}};
  const double e[7] = {71./57600, 0, -71./16695, 71./1920, -17253./339200, 22./525, -1./40};
  const double drive = orbits[i];
  double x = orbits[count + i], v = orbits[2 * count + i], t = 0, h = 0.01, dx[7], dv[7];
  dx[0] = v;
  dv[0] = drive - sin(x) - 0.5 * v;
  while (t < end) {
    h = fmin(h, end - t);
    double y, w, error_x = e[0] * dx[0], error_v = e[0] * dv[0];
#pragma unroll
    for (int s = 1; s < 7; ++s) {
      y = x, w = v;
#pragma unroll
      for (int j = 0; j < s; ++j) y += h * a[s][j] * dx[j], w += h * a[s][j] * dv[j];
      dx[s] = w;
      dv[s] = drive * cos(2./3 * (t + c[s] * h)) - sin(y) - 0.5 * w;
      error_x += e[s] * dx[s], error_v += e[s] * dv[s];
    }
    const float error = h * fmax(fabs(error_x), fabs(error_v)) / tolerance;
    if (error <= 1) t += h, x = y, v = w, dx[0] = dx[6], dv[0] = dv[6];
    h *= fminf(5, fmaxf(0.2f, 0.9f * powf(error, -0.2f)));
  }
  orbits[count + i] = x, orbits[2 * count + i] = v;
}
"""


def with_cupy(orbits: Array, periods: int, tolerance: float) -> Array:
    on_device = cupy.asarray(np.ascontiguousarray(orbits))
    count = orbits.shape[1]
    arguments = (on_device, np.int32(count), np.float64(periods * PERIOD), np.float64(tolerance))
    cupy.RawKernel(_KERNEL, "pendulum")((count // 128 + 1,), (128,), arguments)
    return np.asarray(on_device[1:].get())


@cache
def _diffrax_solver(method: str) -> Any:
    def rates(t: Any, y: Any, drive: Any) -> Any:
        force = drive * jax.numpy.cos(2 / 3 * t) - jax.numpy.sin(y[0]) - 0.5 * y[1]
        return y[1], force

    def solve(orbit: Any, end: Any, tolerance: Any) -> Any:
        return diffrax.diffeqsolve(
            diffrax.ODETerm(rates),
            getattr(diffrax, method)(),
            t0=0.0,
            t1=end,
            dt0=0.01,
            y0=(orbit[1], orbit[2]),
            args=orbit[0],
            stepsize_controller=diffrax.PIDController(rtol=0.0, atol=tolerance),
            adjoint=diffrax.ForwardMode(),
            max_steps=None,
        ).ys

    return jax.jit(jax.vmap(solve, in_axes=(1, None, None)))


def with_diffrax(method: str) -> Peer:
    return lambda orbits, periods, tolerance: np.asarray(
        _diffrax_solver(method)(orbits, periods * PERIOD, tolerance)
    )[..., 0]


# With the number of periods for which each is timed.
PEERS = {
    "CuPy, Dormand-Prince 5(4)": (with_cupy, 20),
    "diffrax, Dopri8": (with_diffrax("Dopri8"), 2),
    "diffrax, Tsit5": (with_diffrax("Tsit5"), 1),
}


def peak_operations() -> float:
    """The device's FMAs on doubles in a second; NaN unless it is made for double precision."""
    facts = cupy.cuda.Device().attributes
    lanes = {"80": 32, "90": 64, "100": 64}.get(cupy.cuda.Device().compute_capability, math.nan)
    return float(lanes * facts["MultiProcessorCount"] * facts["ClockRate"] * 1e3)
