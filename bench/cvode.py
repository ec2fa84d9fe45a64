"""SUNDIALS CVODE at its best on small stiff systems: BDF, with compiled rates and Jacobian."""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from peers import Array

POINTER, REAL, INDEX = ctypes.c_void_p, ctypes.c_double, ctypes.c_int64
BDF, NORMAL = 2, 1
LIBRARY = ctypes.CDLL("libsundials_cvode.so.6")


def function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, LIBRARY))


def made(name: str, *arguments: Any) -> Any:
    return POINTER(function(name, POINTER, *map(type, arguments))(*arguments))


def call(name: str, *arguments: Any) -> None:
    if (flag := function(name, ctypes.c_int, *map(type, arguments))(*arguments)) < 0:
        raise RuntimeError(f"{name} returned {flag}")


VECTOR_DATA = function("N_VGetArrayPointer", ctypes.POINTER(REAL), POINTER)
MATRIX_DATA = function("SUNDenseMatrix_Data", ctypes.POINTER(REAL), POINTER)

# Given the state and the swept parameter, it writes the rates, or the Jacobian by columns.
Formula = Callable[[Any, float, Any], None]


class Solver:
    def __init__(self, rates: Formula, jacobian: Formula, size: int) -> None:
        fast_rates, fast_jacobian = (numba.njit(f, fastmath=True) for f in (rates, jacobian))
        real, whole, pointer = numba.float64, numba.int32, numba.types.voidptr
        reals = numba.types.CPointer(real)

        def give_rates(_t: float, y: Any, out: Any, swept: Any) -> int:
            fast_rates(VECTOR_DATA(y), swept[0], VECTOR_DATA(out))
            return 0

        def give_jacobian(
            _t: float, y: Any, _rates: Any, out: Any, swept: Any, _a: Any, _b: Any, _c: Any
        ) -> int:
            fast_jacobian(VECTOR_DATA(y), swept[0], MATRIX_DATA(out))
            return 0

        self.callbacks = (
            numba.cfunc(whole(real, pointer, pointer, reals))(give_rates),
            numba.cfunc(whole(real, *[pointer] * 3, reals, *[pointer] * 3))(give_jacobian),
        )
        context, length, self.swept = POINTER(), INDEX(size), REAL()
        call("SUNContext_Create", POINTER(), ctypes.pointer(context))
        self.state, self.absolute = (made("N_VNew_Serial", length, context) for _ in range(2))
        self.values = np.ctypeslib.as_array(VECTOR_DATA(self.state), (size,))
        self.memory = made("CVodeCreate", ctypes.c_int(BDF), context)
        matrix = made("SUNDenseMatrix", length, length, context)
        call("CVodeInit", self.memory, POINTER(self.callbacks[0].address), REAL(), self.state)
        linear = made("SUNLinSol_Dense", self.state, matrix, context)
        call("CVodeSetLinearSolver", self.memory, linear, matrix)
        call("CVodeSetJacFn", self.memory, POINTER(self.callbacks[1].address))
        call("CVodeSetUserData", self.memory, ctypes.pointer(self.swept))
        call("CVodeSetErrFile", self.memory, POINTER())
        call("CVodeSetMaxNumSteps", self.memory, ctypes.c_long(-1))

    def ends(
        self, start: Array, swept: Array, duration: float, tolerance: float, scales: Array
    ) -> Array:
        """The last state for each swept value, or NaN. `scales` sets the absolute tolerances."""
        np.ctypeslib.as_array(VECTOR_DATA(self.absolute), scales.shape)[:] = tolerance * scales
        call("CVodeSVtolerances", self.memory, REAL(tolerance), self.absolute)
        restart = function("CVodeReInit", ctypes.c_int, POINTER, REAL, POINTER)
        solve = function("CVode", ctypes.c_int, POINTER, REAL, POINTER, POINTER, ctypes.c_int)
        reached = ctypes.pointer(REAL())
        ends = np.full((len(swept), len(start)), np.nan)
        for row, self.swept.value in enumerate(swept):
            self.values[:] = start
            restart(self.memory, 0, self.state)
            if solve(self.memory, duration, self.state, reached, NORMAL) >= 0:
                ends[row] = self.values
        return ends
