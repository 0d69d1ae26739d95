"""Draw one report or figure: an order as JSON on the standard input, the file on the standard output."""

import os
import sys
import threading
import time

import matplotlib
import orjson

from crowdprior.web.plots.figures import figure
from crowdprior.web.report import report


def follow_parent_out(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=follow_parent_out, args=(int(sys.argv[1]),), daemon=True).start()
    # Whatever matplotlibrc the server's user keeps for their own plots.
    matplotlib.rcdefaults()
    order = orjson.loads(sys.stdin.buffer.read())
    source = order["source"]
    if order["figure"]:
        sys.stdout.buffer.write(figure(source, *order["figure"]))
    else:
        sys.stdout.buffer.write(report(source, lambda name, page: figure(source, name, page, "svg")).encode())


main()
