"""The process that `process_pool` starts: it runs each job that arrives on standard input."""

import os
import pickle
import sys
from importlib import import_module
from typing import IO

from sizeup.execution.process_pool import JOB_STARTED, Failure
from sizeup.execution.supervisor import fork_worker
from sizeup.utils.formatting import format_exception


def main() -> None:
    fork_worker(host_pid=int(sys.argv.pop()))
    # Move the pipes off the standard streams, which an algorithm may read or write.
    job_stream = os.fdopen(os.dup(0), "rb")
    reply_stream = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        while True:
            job = pickle.load(job_stream)
            result = _run_job(job, reply_stream)
            _send_reply(reply_stream, pickle.dumps(result))
    except EOFError, BrokenPipeError, pickle.UnpicklingError:
        os._exit(0)  # The host has exited.


def _run_job(job: bytes, reply_stream: IO[bytes]) -> object:
    """Return the result of a serialised job, or a `Failure` if it raises."""
    try:
        modules, call = pickle.loads(job)
        for module in modules:
            import_module(module)
        _send_reply(reply_stream, JOB_STARTED)
        return call()
    except SystemExit as error:
        return Failure(f"SystemExit: the job called sys.exit({error.code!r:.200})")
    except BaseException as error:  # Ctrl-C reaches only the host.
        return Failure(format_exception(error))


def _send_reply(reply_stream: IO[bytes], reply: bytes) -> None:
    pickle.dump(reply, reply_stream)
    reply_stream.flush()


if __name__ == "__main__":
    main()
