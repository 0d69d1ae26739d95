"""Every timing, as Markdown tables. Run `make benchmark` on a machine that is doing nothing else."""

from benchmarks import corners, serving, starting, steps, upload, workers
from benchmarks.measuring import machine

if __name__ == "__main__":
    print(machine())
    for benchmark in (steps, upload, serving, workers, starting, corners):
        benchmark.main()
