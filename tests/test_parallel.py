import functools
import os
import subprocess
import sys
import traceback

import pytest

from autograder import parallel
from autograder.parallel import in_parallel

# Other tests leave threads behind, so the workers are tried in a process of their own.
SCRIPT = """
import os, time
from autograder import parallel
parallel.core_count = lambda: 2
parent = os.getpid()
"""
forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def run(code):
    done = subprocess.run([sys.executable, "-c", SCRIPT + code], capture_output=True, timeout=60)
    return done.stdout.decode().strip()


@forks
def test_workers_run_closures_and_a_job_that_fails_there_is_run_again_here():
    code = """
jobs = [lambda: os.getpid() == parent, lambda: 1 // (os.getpid() == parent), lambda: "last"]
with parallel.in_parallel(jobs) as results:
    print(list(results))
"""
    assert run(code) == "[False, 1, 'last']"


@forks
def test_workers_end_when_the_command_is_killed():
    # Reading the output lasts until every process that holds it has ended.
    code = """
with parallel.in_parallel([lambda: time.sleep(100)] * 2):
    print("started", flush=True)
    os.kill(parent, 9)
"""
    assert run(code) == "started"


def test_without_a_fork_jobs_run_here_and_keep_their_traceback(monkeypatch):
    def broken(divisor):
        return 1 / divisor

    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    with in_parallel([os.getpid, functools.partial(broken, 0)]) as results:
        assert next(results) == os.getpid()
        with pytest.raises(ZeroDivisionError) as caught:
            next(results)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken"


@forks
def test_the_longest_jobs_start_first_and_the_results_stay_in_order():
    code = """
import functools
def job(number):
    began = time.monotonic()
    time.sleep(0.05)
    return number, began
with parallel.in_parallel([functools.partial(job, n) for n in range(6)], longest=[5]) as results:
    numbers, times = zip(*results)
print(numbers, times[5] < times[4])
"""
    assert run(code) == "(0, 1, 2, 3, 4, 5) True"


@forks
def test_on_ctrl_c_a_job_cleans_up_after_itself():
    code = """
def job():
    try:
        os.kill(os.getpid(), 2 * (os.getpid() != parent))
        time.sleep(0 if os.getpid() == parent else 50)
    finally:
        print("cleaned", os.getpid() != parent, flush=True)
with parallel.in_parallel([job, int]) as results:
    list(results)
"""
    assert "cleaned True" in run(code)
