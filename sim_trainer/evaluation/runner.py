"""Runs evaluation episodes in worker processes."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import closing, suppress

from tqdm import tqdm

from policy_runtime.errors import PegboardError
from sim_trainer.assemblies.prism import Part
from sim_trainer.evaluation.episode import (
    ActionSourceFactory,
    EpisodeResult,
    EpisodeSpec,
    run_episode,
)

_MIN_EPISODES_PER_WORKER = 4
"""Starting a worker takes about as long as this many episodes."""
_MAX_POOL_FAILURES = 3
_action_source_factory: ActionSourceFactory
"""Set in each worker."""


def evaluate_parts(
    factory: ActionSourceFactory,
    parts: Sequence[Part],
    episode_count: int,
    seed: int,
    report_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
) -> list[EpisodeResult]:
    """Run `episode_count` standard trials of each part."""
    specs = [EpisodeSpec(part, index, seed) for part in parts for index in range(episode_count)]
    return run_episodes(factory, specs, report_progress)


def run_episodes(
    factory: ActionSourceFactory,
    specs: Sequence[EpisodeSpec],
    report_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
    worker_count: int | None = None,
) -> list[EpisodeResult]:
    """Return one result per spec, in order. The results do not depend on `worker_count`.

    `factory` must be picklable. The episodes that a killed worker leaves undone are run again.
    """
    worker_count = worker_count or min(
        len(os.sched_getaffinity(0)), len(specs) // _MIN_EPISODES_PER_WORKER
    )
    results: dict[int, EpisodeResult] = {}
    with tqdm(total=len(specs), desc="Trials") as progress_bar:
        for _ in range(_MAX_POOL_FAILURES):
            pending = {index: spec for index, spec in enumerate(specs) if index not in results}
            stream = _stream_results(factory, pending, worker_count)
            with suppress(BrokenExecutor), closing(stream):
                for index, result in stream:
                    results[index] = result
                    progress_bar.update()
                    report_progress(len(results), len(specs))
                return [results[index] for index in range(len(specs))]
    raise PegboardError(
        f"An evaluation worker was killed {_MAX_POOL_FAILURES} times, as happens when memory runs "
        f"out. It ran {worker_count} workers; use taskset to give it fewer cores."
    )


def _stream_results(
    factory: ActionSourceFactory, specs: dict[int, EpisodeSpec], worker_count: int
) -> Generator[tuple[int, EpisodeResult], None, None]:
    if worker_count <= 1:
        yield from ((index, run_episode(factory, spec)) for index, spec in specs.items())
        return
    # Pickled here, since multiprocessing's own pickler would move tensors to shared memory.
    context, arguments = multiprocessing.get_context("spawn"), (pickle.dumps(factory),)
    pool = ProcessPoolExecutor(worker_count, context, _initialise_worker, arguments)
    try:
        futures = {pool.submit(_run_in_worker, spec): index for index, spec in specs.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _initialise_worker(pickled_factory: bytes) -> None:
    global _action_source_factory
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Read by torch, which a teacher imports as it is unpickled.
    os.environ["OMP_NUM_THREADS"] = "1"
    _action_source_factory = pickle.loads(pickled_factory)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(spec: EpisodeSpec) -> EpisodeResult:
    return run_episode(_action_source_factory, spec)
