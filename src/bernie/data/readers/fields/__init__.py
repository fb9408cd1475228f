"""The kinds of data that a task can declare as its `fields`."""

from bernie.data.readers.fields.answers import Answers
from bernie.data.readers.fields.base import Fields, OwnGold, Texts
from bernie.data.readers.fields.entities import Entities
from bernie.data.readers.fields.extractions import Extractions
from bernie.data.readers.fields.labels import Classes, Grades, LabelSets, Numbers, TargetTexts
from bernie.data.readers.fields.pairs import Documents, Pairs

__all__ = [
    "Answers",
    "Classes",
    "Documents",
    "Entities",
    "Extractions",
    "Fields",
    "Grades",
    "LabelSets",
    "Numbers",
    "OwnGold",
    "Pairs",
    "TargetTexts",
    "Texts",
]
