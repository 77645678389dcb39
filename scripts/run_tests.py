"""Runs GoogleTest programs side by side, each with a cache folder of its own, and adds up their results."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIME_LIMIT_SECONDS = 900
# These suites are run once with each rasteriser.
RASTERS = {"render": ["compute", "hardware"]}


@dataclass
class Outcome:
    suite: str
    passed: int = 0
    skipped: int = 0
    failed: list[str] = field(default_factory=list)
    output: str = ""
    seconds: float = 0


def read_report(report: Path, outcome: Outcome) -> None:
    for group in json.loads(report.read_text(errors="replace"), strict=False)["testsuites"]:
        for test in group["testsuite"]:
            if test.get("failures"):
                outcome.failed.append(f"{outcome.suite}: {group['name']}.{test['name']}")
            elif test["result"] == "COMPLETED":
                outcome.passed += 1
            else:
                outcome.skipped += 1


def run_suite(program: Path, raster: str) -> Outcome:
    outcome = Outcome(f"{program.name} {raster}".strip())
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="vitrine-test-") as folder:
        report, log = Path(folder, "report.json"), Path(folder, "log")
        environment = {**os.environ, "VITRINE_CACHE_DIR": str(Path(folder, "cache"))}
        if raster:
            environment["VITRINE_TEST_RASTER"] = raster
        with log.open("wb") as output:
            try:
                status = subprocess.run([program, f"--gtest_output=json:{report}"], cwd=ROOT, env=environment,
                                        stdout=output, stderr=output, timeout=TIME_LIMIT_SECONDS).returncode
                ending = f"ended with status {status}" if status else ""
            except subprocess.TimeoutExpired:
                ending = f"was stopped after {TIME_LIMIT_SECONDS} s"
        outcome.output = log.read_text(errors="replace")
        if report.exists():
            read_report(report, outcome)
        else:
            ending = ending or "ended before its last test"
    # A crash, or a sanitizer's finding at exit, fails no test by name.
    if ending and not outcome.failed:
        outcome.failed.append(f"{outcome.suite}: {ending}")
    outcome.seconds = time.monotonic() - start
    return outcome


def main() -> int:
    outcomes = []
    runs = [(Path(name).resolve(), raster) for name in sys.argv[1:] for raster in RASTERS.get(Path(name).name, [""])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for future in as_completed(pool.submit(run_suite, *run) for run in runs):
            outcome = future.result()
            outcomes.append(outcome)
            if outcome.failed:
                print(outcome.output)
            skipped = f", skipped {outcome.skipped}" if outcome.skipped else ""
            verdict = "FAILED" if outcome.failed else "ok"
            ran = outcome.passed + len(outcome.failed)
            print(f"{outcome.suite:15} {verdict:6} ran {ran} in {outcome.seconds:.1f} s{skipped}", flush=True)
    failed = [name for outcome in outcomes for name in outcome.failed]
    passed = sum(outcome.passed for outcome in outcomes)
    for name in failed:
        print(f"FAILED {name}")
    print(f"{passed} passed, {len(failed)} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
