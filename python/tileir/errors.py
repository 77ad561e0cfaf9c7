"""The exceptions that TileIR raises."""


class Error(Exception):
    """The base of the others."""


class CompileError(Error):
    """The source or an option is wrong. The message holds the diagnostics."""


class MissingFunctionError(Error, AttributeError, LookupError):
    """A module has no function of that name that can be called."""


class ArgumentError(Error, TypeError, ValueError):
    """A function does not take these arguments."""


class KernelError(Error, RuntimeError):
    """A call failed under way, and may have half written its arrays."""


class LayoutError(Error, ValueError):
    """An operation on layouts is not defined for its operands."""
