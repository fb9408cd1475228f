"""What every loss provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from numpy.typing import NDArray

from bernie.data.batch import Floats, Ints

if TYPE_CHECKING:
    from torch import Tensor

Place = Callable[[NDArray], "Tensor"]


class Loss(ABC):
    # A row's label is a class number, a flag for each output, or a value for each output.
    labels: ClassVar[Literal["class", "flags", "values"] | None] = None
    # The rows of a sequence compete, and their losses add up to one term of the mean.
    joins_rows: ClassVar[bool] = False
    # Each row's loss depends on the other sequences, as a contrastive loss does. It then gets all
    # rows of a step at once, however many passes and processes compute them.
    whole_step: ClassVar[bool] = False

    def placed(self, labels: NDArray, counts: Ints, place: Place) -> Any:
        """The labels as the loss is given them. `place` puts an array on the logits' device."""
        return place(labels)

    @abstractmethod
    def __call__(self, logits: "Tensor", labels: Any, counts: Ints) -> "Tensor":
        """The loss of each row of `logits`. `counts` has each sequence's number of rows."""

    def sureness(self, logits: Floats) -> float | None:
        """By how much, in log odds, a sequence's closest decision was won. `compress` passes the
        least sure on to a larger model. None where outputs are no decisions."""
        return None
