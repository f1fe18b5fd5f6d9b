"""site.yml on a finished board, as a whole process, against a playbook of ten pings."""

import json
import statistics

from tests.bench.report import report
from tests.bench.timing import lab, seconds
from tests.builds import ROLES

ROUNDS = 5
MOST_MODULE_RUNS = 4


def main():
    frameworks = ["swap", "darknet", str(ROLES / "saxpy"), str(ROLES / "saxpy_table")]
    layout = {"boards": {"nano": {}}, "roots": {"pc": {}}, "vars": {"jetson_builders": ["pc"]}}
    with lab("noop", layout) as fleet:
        pings = fleet.folder / "pings.yml"
        pings.write_text(json.dumps([{"hosts": "nano", "gather_facts": False, "tasks": [{"ping": {}}] * 10}]))
        site = ["-l", "nano", "-e", json.dumps({"jetson_frameworks": frameworks})]
        fleet.play(*site)
        output = fleet.play(*site, "-vvv")
        runs = output.count("Using module file")
        assert "changed=0" in output
        assert 0 < runs <= MOST_MODULE_RUNS, runs
        rounds = [(seconds(fleet.play, playbook=pings), seconds(fleet.play, *site)) for _ in range(ROUNDS)]
    baseline, ours = map(statistics.median, zip(*rounds, strict=True))
    report("noop", baseline, ours, module_runs=runs, frameworks=len(frameworks) - 1)


if __name__ == "__main__":
    main()
