"""How the names of states relate: `x` and `x_dot`, an array `theta` and its element `theta[2]`."""


def split(name: str) -> tuple[str, str]:
    """The name of the array, and the subscript with its brackets, which is empty for no element."""
    array, bracket, rest = name.partition("[")
    return array, bracket + rest


def velocity_of(name: str) -> str:
    array, subscript = split(name)
    return f"{array}_dot{subscript}"


def position_of(name: str) -> str:
    """The state of which this is the velocity; the name itself if it is no velocity."""
    array, subscript = split(name)
    return array.removesuffix("_dot") + subscript
