"""Fine-tuning tasks, in plain NumPy. A new one is listed here and in `options.TaskName`."""

from bernie.tasks.base import Task
from bernie.tasks.classify import Classify
from bernie.tasks.generate import Generate
from bernie.tasks.multilabel import MultiLabel
from bernie.tasks.qa import Answering
from bernie.tasks.rank import Rank
from bernie.tasks.regress import Regress
from bernie.tasks.tag import Tagging

TASKS: dict[str, type[Task]] = {
    "classify": Classify,
    "multilabel": MultiLabel,
    "regress": Regress,
    "tag": Tagging,
    "qa": Answering,
    "rank": Rank,
    "generate": Generate,
}
