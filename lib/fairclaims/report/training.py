"""Spreads batches over cores or a cluster with joblib, and says how far they are."""

import atexit
import gc
import os
import sys
import threading
import time
import uuid
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import BrokenProcessPool

from fairclaims.errors import InputError
from fairclaims.report.project import Options
from fairclaims.report.runs import Record, digest
from fairclaims.report.worker import Batch, compute_batch

MOST_ON_GPU = 4  # workers by default, since each fills its own stacks in the one GPU's memory
IDLE_SECONDS = 30  # after which a worker ends, and frees its memory for those of another notebook
PROGRESS_SECONDS = 15
_CODE_SEEN: set[tuple[str, str]] = set()  # each module that a worker was given, with each fingerprint that it had


def worker_count(options: Options) -> int:
    return options.jobs or (min(cpu_count(), MOST_ON_GPU) if options.device == "cuda" else cpu_count())


def train(label: str, batches: Sequence[Batch], options: Options) -> None:
    """Returns when every run is in the store."""
    runs, cost = sum(len(batch.members) for batch in batches), sum(batch.cost for batch in batches)
    cost_of = {batch.members[0].key: batch.cost for batch in batches}
    say(f"{label}: {runs:,} to train, about {duration(cost / worker_count(options))}")
    start = said = time.monotonic()
    runs_done, cost_done = 0, 0.0
    for records in _finished(batches, options):
        for record in records:
            batches[0].store.put(record)
        runs_done, cost_done = runs_done + len(records), cost_done + cost_of[records[0].key]
        if time.monotonic() - said > PROGRESS_SECONDS and runs_done < runs:
            said = time.monotonic()
            left = (said - start) * (cost / cost_done - 1)
            say(f"{label}: {runs_done:,}/{runs:,} runs, about {duration(left)} left")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _finished(batches: Sequence[Batch], options: Options) -> Iterator[list[Record]]:
    if untimed := _in_order([batch for batch in batches if not batch.timed]):
        if options.scheduler:
            from fairclaims.report.cluster import on_cluster

            yield from on_cluster(untimed, options.scheduler)
        else:
            yield from _on_cores(untimed, worker_count(options), _pool_for(untimed))
    for batch in batches:
        if batch.timed:  # in a new process, whose peak memory is the batch's own
            yield from _on_cores([batch], 1, uuid.uuid4().hex)


def _pool_for(batches: Sequence[Batch]) -> str:
    """Python imports a module once, so workers are kept from call to call only while none of theirs changes."""
    code = {module: found for batch in batches for one in batch.members for module, found in one.code.items()}
    _CODE_SEEN.update(code.items())
    versions = Counter(module for module, _ in _CODE_SEEN)
    return digest({module: found for module, found in code.items() if versions[module] > 1})


def _on_cores(batches: Sequence[Batch], workers: int, pool: str) -> Iterator[list[Record]]:
    """joblib reuses its processes for as long as `pool` stays the same."""
    # It renews a worker whose memory has grown, as when PyTorch is first loaded. Nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    setup = {"initializer": _start_worker, "initargs": (os.getpid(), pool), "idle_worker_timeout": IDLE_SECONDS}
    with parallel_config("loky", inner_max_num_threads=1, **setup):
        # With n_jobs=1 it would compute in this process; pre_dispatch is what limits the batches under way.
        parallel = Parallel(max(workers, 2), pre_dispatch=workers, batch_size=1, return_as="generator_unordered")
        try:
            yield from parallel(map(delayed(compute_batch), batches))
        except BrokenProcessPool as error:
            # joblib ends all workers when one dies, and does not know which it was.
            waiting = ([one.run for one in batch.members if not batch.store.get(one.key)] for batch in batches)
            named = [f"{runs[0]} and the rest of its batch" if runs[1:] else str(runs[0]) for runs in waiting if runs]
            under_way = "; or ".join(named[:workers])
            raise InputError(f"A worker died during {under_way}. If memory ran out, lower --jobs.") from error


def _start_worker(parent: int, pool: str) -> None:
    """It ends with `parent`, since a killed call must not leave its workers training."""
    atexit.register(gc.freeze)  # or Python spends up to a second on its last collection

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _in_order(batches: Sequence[Batch]) -> list[Batch]:
    """Costliest first, but models in turn, since batches of one model wait for its training."""
    by_model = defaultdict(list)
    for batch in sorted(batches, key=lambda batch: -batch.cost):
        by_model[batch.members[0].run.dataset, batch.members[0].run.model].append(batch)
    return [batch for turn in zip_longest(*by_model.values()) for batch in turn if batch]
