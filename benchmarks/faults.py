"""Kills training with SIGKILL at random moments, and checks that every resumed run ends the same.

python benchmarks/faults.py [finetune] [ernie-2.0] [ernie-3.0] [--kills 10]

Every other kill is aimed at a save. It needs no data and no download.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bernie

CHARACTERS = "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动"


def write_data(folder, chance):
    def sentence():
        return "".join(chance.choices(CHARACTERS, k=chance.randint(4, 12))) + "。"

    documents = [{"text": "".join(sentence() for _ in range(6))} for _ in range(60)]
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, documents)))
    rows = "".join(f"{sentence()}\t{chance.choice('ab')}\n" for _ in range(50))
    (folder / "train.tsv").write_text(f"text\tlabel\n{rows}", "utf-8")
    bernie.pretrain(folder / "corpus.jsonl", size="tiny", steps=1, out=folder / "base")


def command(name, folder, out, steps):
    job = ["pretrain", folder / "corpus.jsonl", "--recipe", name, "--max-length", "32"]
    job = ["finetune", folder / "train.tsv"] if name == "finetune" else job
    options = f"--steps {steps} --batch-size 4 --save-every 2 --device cpu --resume".split()
    return [
        sys.executable,
        "-m",
        "bernie",
        *job,
        "--model",
        folder / "base",
        "--out",
        out,
        *options,
    ]


def kill_once(arguments, out, chance, in_a_save):
    """Returns whether a half-written state was left behind."""
    draft, metrics = out / "resume" / "step.tmp", out / "metrics.jsonl"
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        notes = []
        while "Training for" not in (line := process.stderr.readline()):
            notes.append(line)
            assert line, "".join(notes)
        began, size = time.time(), metrics.stat().st_size + chance.randint(1, 250)

        def saving():
            try:
                return draft.stat().st_mtime > began
            except FileNotFoundError:
                return False

        while metrics.stat().st_size < size or (in_a_save and not saving()):
            assert process.poll() is None, "the run ended before it was killed"
            time.sleep(0.001)
        time.sleep(0 if in_a_save else chance.uniform(0, 0.02))
        process.kill()
    return saving()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("jobs", nargs="*", default=["finetune", "ernie-2.0", "ernie-3.0"])
    parser.add_argument("--kills", type=int, default=10, help="for each job")
    flags, chance = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_data(folder, chance)
        for name in flags.jobs:
            whole, broken = folder / f"{name}-whole", folder / f"{name}-broken"
            unbroken, resumed = (
                command(name, folder, out, 8 * flags.kills + 16) for out in (whole, broken)
            )
            in_saves = sum(
                kill_once(resumed, broken, chance, n % 2 == 0) for n in range(flags.kills)
            )
            for arguments in (unbroken, resumed):
                subprocess.run(arguments, check=True, capture_output=True)
            for file in ("model.safetensors", "metrics.jsonl"):
                assert (whole / file).read_bytes() == (broken / file).read_bytes(), (
                    f"{name}: {file}"
                )
            print(f"{name}: identical after {flags.kills} kills, {in_saves} in a save", flush=True)


if __name__ == "__main__":
    main()
