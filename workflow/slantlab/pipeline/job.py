"""Runs one job of the workflow: `python job.py CALL LOG`, where `rules.py` wrote CALL as JSON."""

import importlib.util
import json
import logging
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slantlab.pipeline.records import Call, Environment

logger = logging.getLogger("slantlab")


def import_this_package() -> None:
    """Imports the source around this file, whatever the job's environment has installed."""
    source = Path(__file__).parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("slantlab", source)
    assert spec
    assert spec.loader
    sys.modules["slantlab"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["slantlab"])


def bind(call: Call) -> Callable[[], Environment | None]:
    """The stage, ready to run. Its arguments get the types that its signature gives them."""
    from pydantic import validate_call

    from slantlab.pipeline.imports import import_quickly

    function = validate_call(import_quickly(call.stage))
    arguments = {**call.inputs, **call.outputs, **call.settings}
    if call.marked(".forced"):
        arguments["again"] = True
    return lambda: function(**arguments)


class JobLog(logging.FileHandler):
    """The job's log. Its latest progress goes into a file beside it, for `slantlab run` to show."""

    def __init__(self, call: Call) -> None:
        super().__init__(call.beside_log(".log"), "w", "utf-8")
        self.status, self.began, self.fraction = call.beside_log(".progress"), time.time(), 0.0
        self.logged = self.began
        self.show("")

    def show(self, text: str) -> None:
        self.status.write_text(json.dumps([self.began, self.fraction, text]))

    def emit(self, record: logging.LogRecord) -> None:
        from slantlab.io.progress import Progress

        if isinstance(step := record.msg, Progress):
            self.fraction = (
                step.done / step.total if step.whole_job and step.total else self.fraction
            )
            self.show(str(step))
            if time.time() < self.logged + 60:
                return
            self.logged = time.time()
        super().emit(record)

    def format(self, record: logging.LogRecord) -> str:
        return "Warning: " * (record.levelno == logging.WARNING) + super().format(record)


def run(call: Call) -> None:
    from slantlab.errors import InputError
    from slantlab.pipeline.fingerprint import fingerprint
    from slantlab.pipeline.records import Environment, Record, file_digest

    # A cluster's node reads the config anew, and every job reads the code anew.
    if call.marked(".planned") is False or fingerprint(call.code) != call.fingerprint:
        raise InputError("the config or the code was edited during the run; run again")
    inputs = call.input_digests(file_digest)  # first, since they may be edited while the job runs
    environment = bind(call)() or Environment.here()
    outputs = call.output_digests(file_digest)
    record = Record(
        call.stage, call.fingerprint, call.recorded_settings, inputs, outputs, environment
    )
    record.write(call.record_path)
    for suffix in (".planned", ".forced"):
        call.beside_log(suffix).unlink(missing_ok=True)


def main() -> None:
    import_this_package()
    from slantlab.errors import InputError
    from slantlab.pipeline.records import Call

    call = Call.of(*sys.argv[1:])
    logger.setLevel(logging.DEBUG)
    logger.addHandler(log := JobLog(call))
    logger.addHandler(terminal := logging.StreamHandler())
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(logging.Formatter(f"{call.job}: %(message)s"))
    logger.debug("%s", sys.argv[1])  # the first line, which `slantlab debug` reads
    logger.debug("Running on %s", platform.node())
    try:
        run(call)
    except InputError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception as error:
        logger.exception("%s failed", call.stage)
        logger.error("Error: %s: %s", type(error).__name__, error)
        sys.exit(1)
    finally:
        log.status.unlink()


if __name__ == "__main__":
    main()
