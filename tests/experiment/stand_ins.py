"""A server on this machine that serves a site, and stands in for DataPipe and for JATOS."""

import csv
import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

# The calls of jatos.js that an experiment may use, as its source has them.
JATOS_JS = """
const callJatos = async (path, body) => {
  const reply = await fetch(`/jatos/${path}`, { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw reply.statusText;
  return reply.json();
};
var jatos = {
  studyId: 7,
  urlQueryParameters: Object.fromEntries(new URLSearchParams(location.search)),
  async onLoad(start) {
    const { worker, batch } = await callJatos("start", null);
    jatos.workerType = worker;
    jatos.batchSession = { get: (name) => batch[name], set: (name, value) => callJatos("batch", { [name]: value }) };
    start();
  },
  submitResultData: (data) => callJatos("data", data),
  endStudy: (...given) => callJatos("end", given),
};
"""
# Replies that are no DataPipe code: the file arrives and the answer does not, at once or ever; or nothing arrives.
ANSWER_LOST, ANSWER_LATE, UNREACHABLE, GATEWAY, QUEUED = (
    "answer lost",
    "answer late",
    "unreachable",
    "gateway",
    "queued",
)


class StandIn(ThreadingHTTPServer):
    """`replies` are given to the next uploads in turn. After those, uploads go well."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = []
        self.tries = 0
        self.files = {}
        self.exists_code = "OSF_FILE_EXISTS"
        self.conditions = None
        self.turns = 0
        self.worker = "GeneralMultiple"
        self.batch = {}
        # JATOS keeps a result for each time that the component was loaded.
        self.results = []
        self.ended = []
        self.closing = threading.Event()
        threading.Thread(target=partial(self.serve_forever, 0.02), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def jatos_export(self):
        return "".join(f"{result}\n" for result in self.results)


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body, kind="application/json"):
        content = (json.dumps(body) if kind == "application/json" else body).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "content-type")
        self.end_headers()
        self.wfile.write(content)

    def do_OPTIONS(self):
        self.answer(200, {})

    def do_GET(self):
        if self.path == "/jatos.js":
            return self.answer(200, JATOS_JS, "text/javascript")
        super().do_GET()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        match self.path:
            case "/api/data/":
                self.upload(partial(self.to_datapipe, body))
            case "/api/condition/" if server.conditions:
                server.turns += 1
                self.answer(200, {"message": "Success", "condition": (server.turns - 1) % server.conditions})
            case "/api/condition/":
                self.answer(400, {"error": "CONDITION_ASSIGNMENT_NOT_ACTIVE"})
            case "/jatos/start":
                server.results.append("")
                self.answer(200, {"worker": server.worker, "batch": server.batch})
            case "/jatos/batch":
                server.batch |= body
                self.answer(200, {})
            case "/jatos/data":
                self.upload(partial(self.to_jatos, body))
            case "/jatos/end":
                server.ended.append(body)
                self.answer(200, {})

    def upload(self, store):
        self.server.tries += 1
        reply = self.server.replies.pop(0) if self.server.replies else None
        if reply is None:
            self.answer(*store())
        elif reply == QUEUED:
            store()
            self.answer(202, {"error": None, "message": "Data received."})
        elif reply == ANSWER_LOST:
            store()
        elif reply == ANSWER_LATE:
            store()
            self.server.closing.wait()
        elif reply == GATEWAY:
            self.answer(502, "<h1>Bad gateway</h1>", "text/html")
        elif reply != UNREACHABLE:
            self.answer(400, {"error": reply})

    def to_datapipe(self, body):
        if body["experimentID"] != "abc123":
            return 400, {"error": "EXPERIMENT_NOT_FOUND"}
        # A new experiment on DataPipe checks both of these.
        header, *rows = csv.reader(io.StringIO(body["data"]))
        if "trial_type" not in header or any(len(row) != len(header) for row in rows):
            return 400, {"error": "INVALID_DATA"}
        if body["filename"] in self.server.files:
            return 400, {"error": self.server.exists_code}
        self.server.files[body["filename"]] = body["data"]
        return 201, {"message": "Success"}

    def to_jatos(self, data):
        self.server.results[-1] = data
        return 200, {}
