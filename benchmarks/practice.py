"""Time the practice app's pages over HTTP, with 10,000 attempts and 30 exams stored.

Run `python benchmarks/practice.py`. It exits 1 if a page's median is over 100 ms.
"""

import http.client
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from autograder.practice import exams
from autograder.practice.attempts import record_attempt
from autograder.practice.bank import Bank
from autograder.practice.composing import compose
from autograder.practice.results import result_of
from autograder.practice.sheets import sheet_of, spelled
from autograder.practice.store import Store

ATTEMPTS, EXAMS, REPEATS = 10_000, 30, 30
BUDGET_MS = 100
DAY = 86_400


def fill(bank: Bank, store: Store, attempts: int, exam_count: int) -> None:
    """Store ninety days of right answers, slips and blanks, through the app's own functions."""
    rng, outcomes = random.Random(0), []
    for topic in bank.stocked():
        for question in topic.questions.values():
            variant = question.variant(0)
            sheet = sheet_of(topic, question, variant)
            slipped = [variant.key | variant.values_of(slip) for slip in variant.slips[:1]]
            for values in [variant.key, variant.key, *(slipped or [{}])]:
                entries = spelled(variant, values)
                outcomes.append((sheet, entries, result_of(variant, sheet, entries)))
    start = time.time() - 90 * DAY
    for seed, at in enumerate(sorted(start + rng.uniform(0, 90 * DAY) for _ in range(attempts))):
        sheet, entries, result = rng.choice(outcomes)
        record_attempt(store, sheet, seed + 1, entries, result, at)
    for seed in range(exam_count):
        now = time.time()
        exam = exams.start_exam(store, compose(bank, ["final"], 120, seed), now)
        questions = enumerate(exams.questions_of(store, exam))
        answers = {position: q.solution.answers for position, q in questions if rng.random() < 0.8}
        exams.save_answers(bank, store, exam, answers, now)
        exams.hand_in(store, exam, now)


class Timer:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address)
        self.timings: dict[str, list[float]] = defaultdict(list)

    def __call__(self, name: str, path: str, form: dict[str, str] | None = None) -> str:
        """Time one request, and return where it redirects to."""
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        method, body = ("GET", None) if form is None else ("POST", urlencode(form))
        start = time.perf_counter()
        self.connection.request(method, path, body, headers)
        response = self.connection.getresponse()
        response.read()
        self.timings[name].append(1000 * (time.perf_counter() - start))
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}")
        return response.getheader("Location", "")


def visit_pages(bank: Bank, store: Store, timed: Timer) -> None:
    for repeat in range(REPEATS):
        topic = bank.stocked()[repeat % len(bank.stocked())].name
        for name, path in [("Topics", "/"), ("One topic", f"/topics/{topic}")]:
            timed(name, path)
        for name in ("Review", "Progress", "Exams"):
            timed(name, f"/{name.lower()}")
        timed("Choose the next drill", f"/drill/{topic}")
        page = timed("Start a final", "/exams", {"exam": "final", "seed": str(1000 + repeat)})
        timed("A final in progress", page)
        for position, q in enumerate(exams.questions_of(store, int(page.rpartition("/")[2]))):
            form = {f"{position}:{cell}": text for cell, text in q.solution.answers.items()}
            timed("Save an exam answer", f"{page}/answers", form)
        timed("Hand in", f"{page}/hand-in", {})
        timed("A marked final", page)
    for subject in bank.stocked():
        for question in subject.questions.values():
            page, variant = f"/drill/{subject.name}/{question.name}/0", question.variant(0)
            form = {f"0:{cell}": text for cell, text in spelled(variant, variant.key).items()}
            timed("A drill (every type)", page)
            timed("Mark a drill", page, form)
            timed("A marked drill", page)


def main() -> int:
    bank = Bank.for_folder(Path.cwd())
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        fill(bank, store, ATTEMPTS, EXAMS)
        command = [sys.executable, "-c", "from autograder.cli import main; main()", "practice"]
        command += ["--port", "0", "--no-browser", "--data-dir", folder]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                timed = Timer(urlsplit(server.stdout.readline().split()[-1]).netloc)
                print(f"The server started in {time.perf_counter() - start:.1f} s.\n")
                visit_pages(bank, store, timed)
            finally:
                server.terminate()
                store.close()
    print("| Request | Count | Median ms | 95th percentile | Slowest |\n|---|--:|--:|--:|--:|")
    for name, times in timed.timings.items():
        figures = statistics.median(times), statistics.quantiles(times, n=20)[-1], max(times)
        print(f"| {name} | {len(times)} |", *(f"{figure:.0f} |" for figure in figures))
    return int(max(map(statistics.median, timed.timings.values())) > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
