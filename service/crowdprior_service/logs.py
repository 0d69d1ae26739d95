"""One JSON object a line, on standard error. Never log a token, a Redis URL or a participant's id."""

import logging
import sys

import structlog
from structlog.stdlib import ProcessorFormatter

log = structlog.get_logger("crowdprior")


def configure_logs(part: str) -> None:
    """Libraries' warnings take the same form as our own lines."""
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda logger, method, event: {"part": part, **event},
    ]
    structlog.configure(
        [*shared, ProcessorFormatter.wrap_for_formatter], logger_factory=structlog.stdlib.LoggerFactory()
    )
    finish: list[structlog.typing.Processor] = [
        ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,
    ]
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        ProcessorFormatter(processors=[*finish, structlog.processors.JSONRenderer()], foreign_pre_chain=shared)
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("crowdprior").setLevel(logging.INFO)
