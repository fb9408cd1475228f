"""Fine-tuning tasks, in plain NumPy. Each is the `Task` in the file of its name."""

from bernie.tasks.base import TASKS, Task, TaskSpec

__all__ = ["TASKS", "Task", "TaskSpec"]
