"""The server knows no task by name."""

from pathlib import Path

from helpers import save_tiny

import bernie
from bernie import parts
from bernie.data.batch import TASK
from bernie.tasks import TaskSpec

VOTES = Path(__file__).parents[2] / "examples/own_task/votes.py"


def test_a_users_own_task_is_served(tmp_path, serve):
    spec = TaskSpec(parts.chosen(f"{VOTES}:Votes"), ("happy", "angry"), pair=False)
    folder = save_tiny(tmp_path / "votes", heads={TASK: spec.kind.head(spec)}, task=spec)
    client = serve(model := bernie.load(folder, parts=VOTES))
    about = client.get("/info").json()
    assert (about["task"], about["question"], about["top_k"]) == ("votes.py:Votes", False, False)
    answer = client.post("/predict", json={"inputs": ["好"]}).json()
    assert answer["results"] == model.predict(["好"])
