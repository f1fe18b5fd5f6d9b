"""The last line of every benchmark."""

import json


def report(case, baseline_s, ours_s, **more):
    figures = {"baseline_s": round(baseline_s, 2), "ours_s": round(ours_s, 2), "ratio": round(baseline_s / ours_s, 2)}
    print(json.dumps({"case": case, **figures, **more}), flush=True)
