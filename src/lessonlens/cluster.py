"""Run jobs on Ray: on this machine, or on a cluster that `ray start` made."""

import contextlib
import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

from lessonlens.errors import ClusterError, UsageError

LOCAL = "local"
DEFAULT_PORT = 6379
CONNECT_TIMEOUT_S = 5
RETRIES = 2  # after a worker or its machine dies; an error in the job itself would only come again
WORKER_BYTES = 2 * 10**9


def run_jobs[Job, Result](
    address: str, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[tuple[Job, Result | Exception]]:
    """Yield each job with its result, or with what stopped it, as they finish. A worker takes one CPU core."""
    with _connected(address) as ray:
        task = ray.remote(num_cpus=1, memory=WORKER_BYTES, max_retries=RETRIES)(_call)
        shared = ray.put(work)
        running = {task.remote(shared, job): job for job in jobs}
        while running:
            (done,), _ = ray.wait(list(running))
            try:
                yield running[done], ray.get(done)
            except ray.exceptions.RayError as error:
                yield running[done], getattr(error, "cause", None) or error
            del running[done]


def _call[Job, Result](work: Callable[[Job], Result], job: Job) -> Result:
    return work(job)


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    private = {"RAY_USAGE_STATS_ENABLED": "0"}
    if address == LOCAL:
        # Despite its name, this switch is what keeps Ray to the loopback address on every system.
        private |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}
    else:
        address = _reachable(address)
    with mock.patch.dict(os.environ, private):
        try:
            import ray
        except ImportError:
            raise UsageError(
                "--cluster needs Ray. Install lessonlens with its extra, on Python 3.14: pip install '.[cluster]'"
            ) from None
        if ray.is_initialized():
            yield ray
            return
        options: dict[str, Any] = {"include_dashboard": False, "object_store_memory": 10**8} if address == LOCAL else {}
        try:
            # Without a dashboard, all that Ray's API server does is ask cloud providers' addresses where it is
            # running, even with usage reports off. There is no option to leave it out.
            with mock.patch("ray._private.node.Node.start_api_server"):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ClusterError(f"{address}: cannot use Ray ({cause}). Check `ray status` on this machine.") from error
        try:
            yield ray
        finally:
            ray.shutdown()


def _reachable(address: str) -> str:
    """Ray itself would go on trying for minutes."""
    host, _, port = address.rpartition(":") if ":" in address else (address, "", str(DEFAULT_PORT))
    if not port.isdigit() or int(port) > 65535 or "/" in host:
        raise UsageError(
            f"{address!r} is not a cluster. Give `local`, or the HOST:PORT that `ray start --head` printed."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_TIMEOUT_S).close()
    except OSError as error:
        raise ClusterError(
            f"{address}: no cluster answers ({error.strerror or 'timed out'}). "
            "Check the address, and that `ray start --head` is running there."
        ) from error
    return f"{host}:{port}"
