"""An RQ worker that answers for its jobs through tickets and leases.

RQ gives the queue and the loop. Its own account of a job is not used: it notices a dead worker only after
minutes, leaves Stan running after a timeout, and calls whatever function a job in Redis names.
"""

import os
import socket
import time
from contextlib import closing, suppress
from functools import partial
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from typing import Any

from redis.exceptions import RedisError
from rq import Queue, Worker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.utils import now
from rq.worker_registration import clean_worker_registry
from structlog.contextvars import bound_contextvars

from crowdprior import limits
from crowdprior.fitting.models import MODELS
from crowdprior.fitting.scratch import remove_abandoned, scratch_folder
from crowdprior_service.logs import log
from crowdprior_service.processes import ProcessGroup
from crowdprior_service.store.store import Store
from crowdprior_service.store.tickets import fit_of
from crowdprior_worker import memory
from crowdprior_worker.horse import run_horse
from crowdprior_worker.job import run

TICK_SECONDS = 0.25
UPKEEP_SECONDS = 1.5
PASSING_SECONDS = 1


class FitWorker(Worker):
    def __init__(self, store: Store, fit_seconds: float = limits.FIT_SECONDS) -> None:
        self.store, self.fit_seconds, self.fit_bytes = store, fit_seconds, memory.allowed_bytes()
        self.stopping = self.busy = False
        self.suspects: set[str] = set()
        self.upkept = 0.0
        name = f"{socket.gethostname()}-{os.urandom(6).hex()}"
        # RQ blocks on the queue for worker_ttl less 15 s, and sends a heartbeat after each such wait.
        super().__init__([store.tickets.queue], name, connection=store.redis, serializer=JSONSerializer, worker_ttl=17)
        self.max_connection_wait_time = 1

    def execute_job(self, job: Job, queue: Queue) -> None:
        self.busy = True
        try:
            self._work_on(job.id)
        finally:
            self.busy = False
        if self.stopping:
            raise StopRequested

    def _work_on(self, ticket: str) -> None:
        tickets = self.store.tickets
        with bound_contextvars(fit=fit_of(ticket)):
            claimed = self._is_for_this_version(ticket) and tickets.claim(ticket)
            tickets.discard(ticket)
            if not claimed:
                return
            log.info("fit started")
            kills = memory.kills_for_memory()
            try:
                cause = self._run_in_horse(ticket)
            except OSError as error:
                tickets.fail(ticket, f"The worker could not start the fit: {error.strerror}. Submit it again later.")
                return
            # A job that has finished has no valid ticket, so neither of these touches it.
            if not self.stopping and memory.kills_for_memory() > kills:
                tickets.fail(ticket, f"The system killed the fit, as the worker ran out of memory. {memory.ADVICE}")
            if tickets.hand_back(ticket, None if self.stopping else cause):
                log.warning("fit queued again", cause=cause)

    def _is_for_this_version(self, ticket: str) -> bool:
        """Fail a request for an earlier version of its model, and leave one for a later version to a newer worker."""
        if not (request := self.store.tickets.request(ticket)):
            return False
        name, asked = request["model"], request["model_version"]
        own = MODELS[name].version if name in MODELS else 0
        if asked < own:
            cause = f"This fit is for version {asked} of the {name} model, and the service now has version {own}."
            self.store.tickets.fail(ticket, f"{cause} Submit it again, which makes a new fit with a new id.")
        elif asked > own:
            log.warning("left a fit for a newer worker; upgrade or restart this one", model=name, version=asked)
            self.store.tickets.pass_on(ticket)
            time.sleep(PASSING_SECONDS)
        return asked == own

    def _run_in_horse(self, ticket: str) -> str:
        """Run the job, and say why it was cut short, in case it was. Progress comes from the horse as text."""
        line, horse_end = Pipe(duplex=False)
        with line, horse_end, scratch_folder() as folder:
            with closing(ProcessGroup()) as group:
                job = partial(run, self.store, ticket, folder, lambda share: horse_end.send_bytes(b"%.3f" % share))
                (horse := get_context("fork").Process(target=run_horse, args=(job, folder, group))).start()
                horse_end.close()
                try:
                    self._attend(ticket, line, int(horse.pid or 0))
                finally:
                    horse.kill()
            horse.join()
        return "the worker was stopped" if self.stopping else "its process or a Stan chain was killed"

    def _attend(self, ticket: str, horse: Connection, pid: int) -> None:
        """Renew the lease until the horse ends, or has to."""
        began = renewed = time.monotonic()
        progress = 0.0
        while not self.stopping:
            try:
                if horse.poll(TICK_SECONDS):
                    progress = float(horse.recv_bytes())
            except EOFError, ConnectionResetError:
                return
            if time.monotonic() - renewed < TICK_SECONDS:
                continue
            renewed = time.monotonic()
            # The horse can go on sampling while Redis is away.
            with suppress(RedisError):
                if reason := self._past_limit(renewed - began, pid):
                    self.store.tickets.fail(ticket, reason)
                if not self.store.tickets.renew(ticket, progress):
                    return
                self.heartbeat()

    def _past_limit(self, seconds: float, pid: int) -> str | None:
        if seconds > self.fit_seconds:
            advice = "Use the crowd model, fit fewer items at a time, or raise CROWDPRIOR_FIT_SECONDS."
            return f"The fit was stopped after {self.fit_seconds:g} s. {advice}"
        if memory.used_bytes(pid) > self.fit_bytes:
            return f"The fit needs more than the worker's {self.fit_bytes // memory.MB:,} MB of memory. {memory.ADVICE}"
        return None

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        if time.monotonic() - self.upkept < UPKEEP_SECONDS:
            return
        self.upkept = time.monotonic()
        remove_abandoned()
        self.store.upkeep.check_in(self.name)
        super().heartbeat(timeout, pipeline)
        self._recover_dropped_fits()

    def _recover_dropped_fits(self) -> None:
        unattended = self.store.tickets.unattended()
        # Twice running, to tell them from those that another worker is just taking.
        for ticket in unattended & self.suspects:
            self.store.tickets.discard(ticket)
            if self.store.tickets.hand_back(ticket, "its worker died"):
                log.warning("fit queued again", fit=fit_of(ticket), cause="its worker died")
        self.suspects = unattended

    def request_stop(self, signum: int, frame: Any) -> None:
        """Hand a running fit back at once. RQ would finish it first."""
        self.stopping = True
        if not self.busy:
            raise StopRequested

    def run_maintenance_tasks(self) -> None:
        """Clean the registry of workers, the only one of RQ's that is in use."""
        clean_worker_registry(self.store.tickets.queue)
        self.last_cleaned_at = now()  # type: ignore[assignment]

    def subscribe(self) -> None:
        """Do nothing: no commands come through RQ's channel, and its thread would be running when we fork."""

    def teardown(self) -> None:
        with suppress(RedisError):
            self.store.upkeep.check_out(self.name)
            super().teardown()
