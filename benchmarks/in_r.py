"""R beside Python, with no service. Run: python -m benchmarks.in_r"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import crowdprior
from benchmarks.measuring import print_table, study
from harness.r import r_library, r_programs
from harness.running import study_files

TURNS = 5
STORM = Path(__file__).parents[1] / "examples" / "storm"
# What is timed, in Python and in R. Each runs in a session that has loaded the package and fitted the study.
STEPS = {
    "Fit": ('crowdprior.fit("responses.csv", "bins.csv", progress=False)', 'cp_fit("responses.csv", "bins.csv")'),
    "Every item's mean": ('priors.ask("mean")', 'cp_ask(priors, "mean")'),
    "A contrast": (
        "priors.contrast(weights=dict(zip(priors, (1, -1))))",
        "cp_contrast(priors, weights = setNames(c(1, -1), unique(priors$item)[1:2]))",
    ),
    "500 draws": ("priors.draws(500)", "cp_draws(priors, 500)"),
    "The paragraph": ("priors.methods()", "cp_methods(priors)"),
    "The figure, as PDF": (
        'priors.plot().savefig("figure.pdf")',
        'ggplot2::ggsave("figure.pdf", ggplot2::autoplot(priors), width = 7, height = 5)',
    ),
}


def seconds(work):
    return median(repeat(work, number=1, repeat=TURNS))


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), str(r_programs()), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "R_LIBS": r_library(), "CROWDPRIOR_URL": ""}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


def steps_in_python(folder):
    with chdir(folder):
        names = {"crowdprior": crowdprior, "priors": eval(STEPS["Fit"][0])}
        return [seconds(partial(eval, code, names)) for code, _ in STEPS.values()]


def steps_in_r(folder):
    timed = [f'cat(median(replicate({TURNS}, system.time({code})[["elapsed"]])), "")' for _, code in STEPS.values()]
    script = "\n".join(["library(crowdprior)", f"priors <- {STEPS['Fit'][1]}", *timed])
    return [float(time) for time in run(["Rscript", "-e", script], folder).split()]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in study_files(study("paper")).values():
            Path(scratch, name).write_bytes(content)
        rows = list(zip(STEPS, steps_in_python(scratch), steps_in_r(scratch), strict=True))
        storm = shutil.copytree(STORM, Path(scratch, "storm"))
        scripts = ([sys.executable, "fit.py"], ["Rscript", "fit.R"])
        whole = [seconds(partial(run, script, storm)) for script in scripts]
        rows.append(("The storm example, as a script", *whole))
    print_table("R beside Python, with no service", ["step", "Python, s", "R, s"], rows)


if __name__ == "__main__":
    main()
