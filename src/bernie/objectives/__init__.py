"""Pre-training objectives, their schedule and the recipes. Plain NumPy.

The names here are what an objective of your own needs.
"""

from bernie.objectives.base import Objective, SentenceObjective, TokenObjective, Unserved
from bernie.objectives.examples import NO_LABEL, Examples

__all__ = ["NO_LABEL", "Examples", "Objective", "SentenceObjective", "TokenObjective", "Unserved"]
