"""Every step of a crowd fit that a user waits for, through HTTP, on simulated studies of five sizes."""

import time
from statistics import median

import psutil

from benchmarks.measuring import SIZES, megabytes, peak_megabytes, print_table, scratch_service, study
from crowdprior.priors.exports import EXPORTS
from harness.running import study_files

ITEM, OTHER = "item 0001", "item 0002"


def reads(fit_id, bins):
    """The calls that can be repeated, by name: a path, and a body for those that are posted."""
    ask = f"/v1/questions/{fit_id}"
    gets = {
        "a prior": f"/v1/fits/{fit_id}/priors/{ITEM}",
        "a prior, another mass": f"/v1/fits/{fit_id}/priors/{ITEM}?mass=0.8",
        "all priors": f"/v1/fits/{fit_id}/priors",
        "500 draws": f"/v1/fits/{fit_id}/draws",
        "expected value": f"{ask}/mean/{ITEM}",
        "quantiles": f"{ask}/quantiles/{ITEM}?p=0.1,0.5,0.9",
        "probability of a range": f"{ask}/probability/{ITEM}?at_least=1&at_most=3",
        "other bins": f"{ask}/bins/{ITEM}?edges=0,1.5,3,{bins}",
        "difference": f"{ask}/difference/mean/{ITEM}?other_item={OTHER}",
        "expected values of all items": f"{ask}/mean.csv",
        "plan": f"{ask}/plan/{ITEM}?participants=500",
        "stand-in": f"{ask}/stand-in/{ITEM}",
        **{f"export {file}": f"/v1/exports/{fit_id}/{file}" for file in [*EXPORTS, "bundle.zip"]},
        "checks, stored": f"/v1/fits/{fit_id}/checks",
        "report, stored": f"/v1/fits/{fit_id}/report",
        "the fit's page": f"/fits/{fit_id}",
    }
    bayes = {"prior": f"{fit_id}/{ITEM}", "likelihood": list(range(bins))}
    return {name: (path, None) for name, path in gets.items()} | {"Bayes' rule": ("/v1/bayes", bayes)}


def timed(service, call, repeats=1):
    """Median milliseconds, and how far the service's memory rose above where it was."""
    parent = psutil.Process(service.process.pid)

    def processes():
        return parent.children(recursive=True)

    before, times = megabytes(processes()), []
    with peak_megabytes(processes, every=0.05) as peak:
        for _ in range(repeats):
            began = time.perf_counter()
            reply = call()
            times.append(time.perf_counter() - began)
    assert getattr(reply, "ok", True), reply.text
    return 1000 * median(times), max(peak[0], megabytes(processes())) - before


def measure(size):
    simulated, figures = study(size), {}
    files = study_files(simulated)
    with scratch_service() as service:
        figures["upload"] = timed(service, lambda: service.post("/v1/datasets", files=files), 5)
        fitted = []
        figures["fit"] = timed(service, lambda: fitted.append(service.fit(simulated)))
        (path,) = fitted
        figures["checks"] = timed(service, lambda: service.get(f"{path}/checks"))
        figures["report, drawn"] = timed(service, lambda: service.get(f"{path}/report"))
        for name, (asked, body) in reads(path.rpartition("/")[2], len(simulated.items[0].scale)).items():
            method = "POST" if body else "GET"
            figures[name] = timed(service, lambda m=method, a=asked, b=body: service.request(m, a, json=b), 3)
    return figures


def _shown(milliseconds, memory):
    return f"{milliseconds:,.{1 if milliseconds < 10 else 0}f}" + (f" (+{memory:.0f})" if (memory or 0) >= 5 else "")


def main():
    by_size = {size: measure(size) for size in SIZES}
    rows = []
    for step, (paper, _) in by_size["paper"].items():
        growth = max(figures[step][0] / paper for size, figures in by_size.items() if size.startswith("10×"))
        rows.append((step, *(_shown(*figures[step]) for figures in by_size.values()), f"{growth:.1f}"))
    print_table("Milliseconds, and MB of memory added where over 5", ["step", *SIZES, "most growth for 10×"], rows)


if __name__ == "__main__":
    main()
