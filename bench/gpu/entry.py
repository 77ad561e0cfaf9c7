"""What the manifest is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from torch import Tensor

# Each replaces $NAME in a source or a schedule.
Values = Mapping[str, int | str]
# Takes the inputs, prepares whatever it likes, and returns the call to time.
Peer = Callable[..., Callable[[], Tensor]]

# A peer in every entry: the time to move its arrays at the card's copy bandwidth.
COPY = "copy"


@dataclass(frozen=True)
class Configuration:
    """One way to compile an entry. Paths start at the project's root."""

    values: Values = field(default_factory=dict)
    flags: Sequence[str] = ()
    schedule: str = ""
    # Text of the source, and what replaces it.
    edits: Mapping[str, str] = field(default_factory=dict)
    # Regular expressions in the automatic schedule, and what replaces them.
    tweaks: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    name: str
    # Has one public function. Its last array, an argument or a result, is the output.
    source: str
    # What is timed, and what is small enough to simulate.
    shapes: Sequence[Values]
    small: Values
    # Takes the inputs, with floats as f32.
    reference: Callable[..., Tensor]
    peers: Mapping[str, Peer]
    # The speed-up that is wanted over a peer, or over the best of "one|another".
    targets: Mapping[str, float]
    configurations: Mapping[str, Configuration] = field(
        default_factory=lambda: {"automatic": Configuration()}
    )
    # For each `?` and integer argument in turn, the name of a value of the shape.
    dynamic: str = ""

    def get_shapes(self) -> list[Values]:
        return [self.small, *self.shapes]

    def get_stem(self, shape: int, configuration: str) -> str:
        """Names the files for a position in `get_shapes`."""
        return f"{self.name}.{shape}.{configuration}"


def sizes(names: str, *rows: Sequence[int], **fixed: int | str) -> list[Values]:
    return [{**dict(zip(names.split(), row, strict=True)), **fixed} for row in rows]
