"""The memory of a command over time, as the most that it held in each tenth of its run.

python benchmarks/memory.py bernie pretrain wiki/ --size tiny --recipe ernie-3.0 --out new
"""

import sys
import time

import numpy as np
import psutil

if __name__ == "__main__":
    process, samples = psutil.Popen(sys.argv[1:]), []
    while process.poll() is None:
        samples.append(process.memory_info().rss / 1e9)
        time.sleep(0.2)
    print("GB:", *(f"{tenth.max():.2f}" for tenth in np.array_split(samples, 10)))
    sys.exit(process.returncode)
