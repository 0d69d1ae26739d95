"""How fast priors are read: against a bare Flask route, and while the service is busy. The first needs wrk."""

import http.client
import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from statistics import mean, median

from flask import Flask, Response

from benchmarks.measuring import SIZES, print_table, scratch_service, study
from crowdprior import limits
from crowdprior_service.server.wsgi import Server
from harness.running import eventually

ITEM = "item%200001"
WAITERS = 100
IN_TURN = 'n = 0; function request() n = n % {items} + 1; return wrk.format(nil, "{path}" .. ("%04d"):format(n)) end'


@contextmanager
def bare_route(body):
    """The same server and settings, with nothing between the request and these bytes."""
    app = Flask(__name__)
    app.get("/")(lambda: Response(body, content_type="application/json"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.get_context("fork").Process(target=Server(app, f"fd://{listener.fileno()}").run)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            process.terminate()
            process.join()


def rate(*target):
    output = subprocess.run(["wrk", "-t1", "-c16", "-d1s", *target], capture_output=True, text=True).stdout
    assert "Non-2xx" not in output, output
    return float(re.search(r"Requests/sec:\s+(\S+)", output)[1])


def against_bare_flask():
    rows = []
    with scratch_service() as service:
        for size in ("small", "10× items", "10× bins"):
            fit = service.fit(study(size))
            service.get(f"{fit}/checks")
            version = service.put("/v1/priors/timed", json={"fit": fit.rpartition("/")[2]}).json()["version"]
            paths = [f"{fit}/priors/{ITEM}", f"/v1/priors/timed@{version}/{ITEM}", f"/v1/priors/timed/{ITEM}"]
            with bare_route(service.get(paths[0]).content) as bare:
                in_turn = service.data_dir / "in_turn.lua"
                in_turn.write_text(IN_TURN.format(path=f"{fit}/priors/item%20", items=SIZES[size][1]))
                targets = [[bare], *([service.url + path] for path in paths), ["-s", in_turn, service.url]]
                # Many short turns, as each depends on how its connections happen to fall on the two processes.
                turns = [[rate(*target) for target in targets] for _ in range(8)]
            flask, *ours = map(mean, zip(*turns, strict=True))
            rows.append((size, flask, *(f"{served:,.0f} ({served / flask:.0%})" for served in ours)))
    print_table(
        "Priors a second", ["study", "bare Flask", "by fit", "by name@version", "by name", "all items in turn"], rows
    )


def read_times(service, path, count=500):
    connection, times = http.client.HTTPConnection("127.0.0.1", int(service.port)), []
    for _ in range(count):
        began = time.perf_counter()
        connection.request("GET", path)
        reply = connection.getresponse()
        reply.read()
        times.append(time.perf_counter() - began)
        assert reply.status == 200
        time.sleep(0.005)
    return 1000 * median(times)


def while_busy():
    workers = os.cpu_count()
    with scratch_service(workers) as service, ExitStack() as stack:
        fit = service.fit(study("paper"))
        service.get(f"{fit}/checks")
        idle = read_times(service, f"{fit}/priors/{ITEM}")

        long = {"model": "franke2016", "settings": {"draws": limits.ITERATIONS}}
        running = [service.submit(study("paper"), seed=seed, **long) for seed in range(workers)]
        eventually(lambda: all(service.get(path).json()["state"] == "running" for path in running))
        for _ in range(WAITERS):
            waiter = stack.enter_context(socket.create_connection(("127.0.0.1", int(service.port))))
            waiter.sendall(f"GET {running[0]}?wait=60 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        time.sleep(1)
        busy = read_times(service, f"{fit}/priors/{ITEM}")
        assert service.get("/health").json()["queue"]["running"] == workers
    header = ["idle ms", f"{workers} workers fitting and {WAITERS} clients waiting, ms", "ratio"]
    print_table("The median read", header, [(idle, busy, busy / idle)])


def main():
    against_bare_flask() if shutil.which("wrk") else print("\nThe rate of reads was not measured: install wrk.")
    while_busy()


if __name__ == "__main__":
    main()
