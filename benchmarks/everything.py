"""Every timing, as Markdown tables. Run `make benchmark` on a machine that is doing nothing else."""

from benchmarks import corners, experiment, growth, in_r, items, serving, starting, steps, upload, waiting
from benchmarks.measuring import machine

if __name__ == "__main__":
    print(machine())
    for benchmark in (waiting, in_r, steps, upload, serving, starting, corners, growth, items, experiment):
        benchmark.main()
