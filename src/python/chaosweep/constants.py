"""Numbers written as in a job file: 0.5, 2/3, -pi, 30*deg."""

import ast
import math
import operator
from collections.abc import Callable

from chaosweep.errors import InputError, quote

_NAMES = {"pi": math.pi, "deg": math.pi / 180}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    name: getattr(math, name)
    for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log")
} | {"sqrt": math.sqrt, "abs": math.fabs}
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def constant(text: object) -> float | None:
    """The value of a number or of an expression without variables; None for anything else."""
    source = str(text).strip().replace("^", "**").replace("−", "-").replace("π", "pi")
    try:
        value = _evaluate(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return None
    return value if math.isfinite(value) else None


def number(text: object, where: str) -> float:
    """The value of a constant that the user gave for `where`."""
    value = constant(text)
    if value is None:
        raise InputError(f"{where}: {quote(text)} is not a number such as 0.5, 2/3 or -pi")
    return value


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.Name(id=name) if name in _NAMES:
            return _NAMES[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _evaluate(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_evaluate(argument))
    raise ValueError("not a constant")
