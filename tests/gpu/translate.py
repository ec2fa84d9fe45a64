"""Builds a kernel's PTX into a shared library, through C: `python translate.py FILE.ptx`.

It knows only the instructions that our kernels use, and refuses any other. Each has the meaning
that NVIDIA's PTX manual gives it, where that differs from C's. A device's address is the host's
plus TAG, so either side crashes on a pointer of the other.
"""

import re
import subprocess
import sys
from pathlib import Path

HEAD = """
#include <math.h>
#include <stdint.h>
#define TAG (1ull << 62)
typedef uint8_t u8; typedef uint16_t u16; typedef uint32_t u32; typedef uint64_t u64;
typedef int8_t s8; typedef int16_t s16; typedef int32_t s32; typedef int64_t s64;
typedef float f32; typedef double f64; typedef uint8_t pred;
typedef union {
  u64 u64; u32 u32; u16 u16; u8 u8; s64 s64; s32 s32; s16 s16; s8 s8; f32 f32; f64 f64; pred pred;
} Bits;
/* A NaN gives way to the other operand, and -0 is less than 0. */
static double least(double a, double b) {
  return a != a || b < a || (a == b && signbit(b)) ? b : a;
}
static double most(double a, double b) { return -least(-a, -b); }
static s64 truncated(double a) {
  return a != a || a < -0x1p63 ? INT64_MIN : a >= 0x1p63 ? INT64_MAX : (s64)a;
}
"""
# The first coefficient of the sine's polynomial. `mutation` changes its last bit.
MUTATED = "0dBFC5555555555555"
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%"}
OPERATORS |= {"and": "&", "or": "|", "xor": "^"}
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
OPERAND = r"[^\s,{}]+"
SPECIAL = {"%tid.x": "thread", "%ctaid.x": "block"}


def bits_of(operand):
    if operand.startswith("%") and operand not in SPECIAL:
        return f"r_{operand[1:]}"
    if operand[:2] in ("0d", "0f"):
        number = f"0x{operand[2:]}" + " ^ mutation" * (operand == MUTATED)
    else:
        is_name = re.match("[A-Za-z_]", operand)
        number = f"(u64){operand} + TAG" if is_name else SPECIAL.get(operand, operand)
    return f"((Bits){{{number}}})"


def access(verb, modes, kind, operands):
    place, *registers = operands if verb == "st" else [operands[-1], *operands[:-1]]
    base, _, offset = place.strip("[]").partition("+")
    start = "(u64)parameters" if "param" in modes else f"{bits_of(base)}.u64 - TAG"
    text = f"{{ {kind}* at = ({kind}*)({start} + {offset or 0});"
    for i, register in enumerate(registers):
        if verb == "st":
            text += f" at[{i}] = {bits_of(register)}.{kind};"
        else:
            text += f" {bits_of(register)}.{kind if kind[0] == 'f' else 'u64'} = at[{i}];"
    return text + " }"


def compared(relation, kind, a, b):
    if relation in ("nan", "num"):
        return f"{'!' * (relation == 'num')}isunordered({a}, {b})"
    holds = f"{a} {RELATIONS[relation[:2]]} {b}"
    if kind[0] != "f":
        return holds
    return f"isunordered({a}, {b}) ? {int(relation[2:] == 'u')} : {holds}"


def real(verb, modes, kind, a, b, c):
    single = "f" * (kind == "f32")
    exact = {"neg": f"-{a}", "abs": f"fabs{single}({a})"}
    exact |= {"min": f"least({a}, {b})", "max": f"most({a}, {b})"}
    if not modes:
        return exact[verb]
    # Without `rn` the assembler could fuse or approximate an operation.
    assert modes == ["rn"]
    rounded = {
        "fma": f"fma{single}({a}, {b}, {c})",
        "sqrt": f"sqrt{single}({a})",
        "rcp": f"1 / {a}",
    }
    return rounded.get(verb) or f"{a} {OPERATORS[verb]} {b}"


def whole(verb, modes, kind, operands, a, b, c):
    assert modes in ([], ["lo"], ["wide"])
    if verb in ("shl", "shr"):
        count = f"{bits_of(operands[2])}.u32"
        shifted = f"({kind[0]}64){a} {'<<' if verb == 'shl' else '>>'} "
        return f"{count} < 64 ? {shifted}{count} : {shifted}63 {shifted[-3:]}1"
    others = {"neg": f"-{a}", "not": f"{'!' if kind == 'pred' else '~'}{a}"}
    others |= {"min": f"{a} < {b} ? {a} : {b}", "max": f"{a} > {b} ? {a} : {b}"}
    others |= {"abs": f"{a} < 0 ? -{a} : {a}", "mad": f"(u64){a} * {b} + {c}"}
    return others.get(verb) or f"({kind[0].replace('p', 'u')}64){a} {OPERATORS[verb]} {b}"


def statement(opcode, operands):
    verb, *modes = re.sub(r"\.b(?=\d)", ".u", opcode).split(".")
    if verb in ("ret", "bra"):
        return f"goto {operands[0]};" if operands else "return;"
    kind = modes.pop()
    if verb in ("ld", "st"):
        return access(verb, modes, kind, operands)
    target = bits_of(operands[0])
    a, b, c = [f"{bits_of(operand)}.{kind}" for operand in [*operands, "0", "0"][1:4]]
    if opcode == "mov.b64" and len(operands) == 3:
        assert operands[0].startswith(("%rd", "%fd"))
        return f"{target}.u64 = (u32){a} | {b} << 32;"
    if verb in ("mov", "cvta"):
        assert len(operands) == 2
        return f"{target}.{kind} = {'!!' * (kind == 'pred')}{a};"
    if verb == "setp":
        assert len(modes) == 1
        return f"{target}.pred = {compared(modes[0], kind, a, b)};"
    if verb == "selp":
        return f"{target}.{kind} = {bits_of(operands[3])}.pred ? {a} : {b};"
    if verb == "cvt":
        *rounding, result = modes
        assert rounding in ([], ["rn"]) or (rounding, result) == (["rzi"], "s64")
        value = f"({result}){'truncated' * (rounding == ['rzi'])}({a})"
        return f"{target}.{result if result[0] == 'f' else 'u64'} = {value};"
    if kind[0] != "f":
        return f"{target}.u64 = {whole(verb, modes, kind, operands, a, b, c)};"
    text = f"{target}.{kind} = {real(verb, modes, kind, a, b, c)};"
    # A GPU has only one NaN in single precision.
    return text + f" if (isnan({target}.f32)) {target}.u32 = 0x7fffffff;" * (kind == "f32")


def translate(ptx):
    head, body = re.sub("//.*", "", ptx).split(".visible .entry chaosweep_kernel(")
    lines = [HEAD]
    for name, size, values in re.findall(r"^\.global .* \.b8 (\S+)\[(\d+)\]( = .*)?;", head, re.M):
        lines.append(f"static _Alignas(16) u8 {name}[{size}]{values};")
    lines.append("void run(const void* parameters, u32 block, u32 thread, u64 mutation) {")
    lines += [f"Bits r_{name};" for name in sorted(set(re.findall(r"%(\w+)", body)))]
    for line in map(str.strip, body[body.index("{") + 1 : body.rindex("}")].splitlines()):
        if frame := re.fullmatch(r"\.local .*\s(\w+\[\d+\]);", line):
            lines.append(f"_Alignas(16) u8 {frame[1]};")
        elif line.endswith(":"):
            lines.append(line + ";")
        elif line and not line.startswith((".reg", ".pragma")):
            guard, opcode, rest = re.fullmatch(r"(?:@(\S+)\s+)?([\w.]+)(.*);", line).groups()
            condition = f"if ({guard.replace('%', 'r_')}.pred) " if guard else ""
            try:
                lines.append(f"{condition}{{ {statement(opcode, re.findall(OPERAND, rest))} }}")
            except (KeyError, AssertionError):
                sys.exit(f"unknown instruction: {line}")
    return "\n".join([*lines, "}"])


if __name__ == "__main__":
    source = Path(sys.argv[1])
    flags = ["-O0", "-ffp-contract=off", "-fwrapv", "-march=native", "-shared", "-fPIC", "-pipe"]
    command = ["cc", *flags, "-xc", "-", "-lm", "-o", source.with_suffix(".so")]
    subprocess.run(command, input=translate(source.read_text()), text=True, check=True)
