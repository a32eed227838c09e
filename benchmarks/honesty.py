"""Whether `related` and the confidence can be believed. Run `python -m benchmarks.honesty [NAME ...]`.

Each draw is stored as it ends. So a run resumes, and processes that are given other names share the work.
"""

import argparse
import hashlib
import json
import re
import zlib
from pathlib import Path

import joblib
import numpy as np
import platformdirs

import rbalign
from rbalign.experiments.blocks import worker_pool
from rbalign.experiments.calibration import BANDS, FAMILY_TOLERANCE, PRECISION, TOLERANCE, tally
from rbalign.graphs.atomic import atomic_write

from . import cases
from .cases import print_header, print_row

SOLVED = 0.3  # the accuracy from which a pair should read as related
FEWEST_MATCHES, FEWEST_DRAWS = 200, 20  # to judge a band
CER_PRECISION = 0.99

# Family, n, mean degree and correlation. Each is run both as it is and as two independent graphs.
BOTH = [
    ("regular", 200, 3, 0.95),
    ("small-world", 200, 6, 0.9),
    ("geometric", 40, 8, 0.95),
    ("geometric", 300, 8, 0.9),
    ("scale-free", 200, 2, 0.98),
    ("clustered", 300, 6, 0.85),
    ("power-law", 300, 10, 0.8),
    ("duplication", 300, 4, 0.92),
    ("co-authors", 200, 10, 0.9),
    ("purchases", 330, 3, 0.9),
    ("hub", 300, 0.7, 0.98),
    ("communities", 160, 14, 0.85),
    ("blocks", 200, 17, 0.95),
    ("caves", 160, 7, 0.95),
    ("cliques", 300, 6, 0.95),
    ("nearest", 200, 4, 0.95),
    ("mesh", 200, 6, 0.9),
    ("roads", 290, 2, 0.96),
    ("tree", 300, 2, 0.98),
    ("directed", 500, 4, 0.7),
    ("typed-8", 500, 4, 0.6),
    ("weighted", 500, 3, 0.8),
    ("attributed", 500, 3, 0.7),
    ("noise-marks", 500, 3, 0.85),
    ("correlations", 100, 3, 0.7),
]
OTHERS = [
    ("unrelated", 30, 4, 1),
    ("unrelated", 60, 30, 1),
    ("unrelated", 400, 3, 1),
    ("unrelated", 600, 1.2, 1),
    ("erdos-renyi", 60, 6, 0.85),
    ("erdos-renyi", 500, 4, 0.75),
    ("erdos-renyi", 1000, 3, 0.8),
    ("erdos-renyi", 3000, 2, 0.8),
    ("smaller-b", 1000, 4, 0.9),
    ("grid", 100, 4, 0.95),
    ("halves", 1000, 4, 0.95),
    ("mirror", 400, 6, 0.9),
    ("two-copies", 300, 6, 0.95),
    ("half-own", 600, 6, 0.95),
    ("jittered-mesh", 400, 6, 0.9),
    ("moved-edges", 100, 90, 0.999),
]
# Unthinned, independent graphs are most alike. For correlation matrices, 1 means many observations.
KINDS = [*BOTH, *OTHERS, *((f"unrelated-{name}", n, degree, 1) for name, n, degree, _ in BOTH)]
CASES = {"{}({}, {}, {})".format(*kind): cases.family(*kind) for kind in KINDS}
CASES |= {name: cases.listed(name) for name in cases.LISTED}
BY_CONVENTION = "napabench2-dmc"  # its truth is one of several that fit alike, so it is shown and not judged


def draw(name, number, folder):
    """The verdict, the accuracy and the tally of one draw. Real pairs give their bare edges."""
    path, case = folder / f"{re.sub(r'[^a-z0-9.]+', '-', name)}-{number}.json", CASES[name]
    if not path.exists():
        seed = zlib.crc32(f"{name} {number}".encode())
        pair = case(rng=seed)
        graphs, keywords = cases.arguments(pair, bare=cases.is_real(case))
        result = rbalign.align(*graphs, rng=seed, **keywords)
        truth = pair.truth[result.indices_A]
        right, judged = truth == result.indices_B, (truth >= 0) | cases.has_whole_truth(case)
        found = {
            "related": result.related,
            "relatedness": result.relatedness,
            "accuracy": right.sum() / max((pair.truth >= 0).sum(), 1),
            "tally": tally(result.confidence[judged], right[judged]).tolist(),
        }
        with atomic_write(path) as file:
            json.dump(found, file)
    return json.loads(path.read_text())


def bands(draws, *, below, above=1, precision=PRECISION):
    """A cell for each band. It is bold if it misses its limit, and in brackets if it is too thin to judge."""
    tallies = np.array([each["tally"] for each in draws])
    for band, (matches, stated, right) in enumerate(tallies.sum(axis=0).T):
        if not matches:
            yield ""
            continue
        stated, right = stated / matches, right / matches
        text = f"{right:.3f} for {stated:.2f}, of {matches:,.0f}"
        is_last = band == len(BANDS) - 1
        misses = right < precision if is_last else not -below <= right - stated <= above
        if matches < FEWEST_MATCHES or (not is_last and np.count_nonzero(tallies[:, 0, band]) < FEWEST_DRAWS):
            yield f"({text})"
        else:
            yield f"**{text}**" if misses else text


def count_related(draws):
    return f"{sum(each['related'] for each in draws)} of {len(draws)}"


def solved(draws):
    return [each for each in draws if each["accuracy"] >= SOLVED]


def report(found):
    unrelated = {name: draws for name, draws in found.items() if name.startswith("unrelated")}
    related = {name: draws for name, draws in found.items() if name not in unrelated}
    print_header("Unrelated pairs", "Related", "Highest relatedness", "Matches of confidence 0.3 or more")
    for name, draws in (unrelated | {"All": pooled(unrelated)} if unrelated else {}).items():
        highest = np.nanmax(np.array([each["relatedness"] for each in draws], float))
        print_row(name, count_related(draws), f"{highest:.1f}", sum(int(sum(d["tally"][0])) for d in draws))

    print("\nThe share right, for the stated confidence. Bold: past its limit. In brackets: too few.")
    print_header("Pairs", "Accuracy", f"Related, of those {SOLVED:.0%} right", *BANDS)
    for name, draws in related.items():
        precision = CER_PRECISION if name.startswith("erdos-renyi") else PRECISION
        limits = (
            {"below": 1, "precision": 0}
            if name == BY_CONVENTION
            else {"below": FAMILY_TOLERANCE, "precision": precision}
        )
        accuracy = np.mean([each["accuracy"] for each in draws])
        print_row(name, accuracy, count_related(solved(draws)), *bands(draws, **limits))
    real = {name for name in found if cases.is_real(CASES[name])}
    for title, names in ("All generated", found.keys() - real), ("All real", real), ("All", found.keys()):
        if draws := pooled({name: found[name] for name in names - {BY_CONVENTION}}):
            print_row(
                title, "", count_related(solved(draws)), *bands(draws, below=TOLERANCE, above=TOLERANCE)
            )


def pooled(found):
    return [each for draws in found.values() for each in draws]


def default_folder():
    """A folder for this very source, so that no result outlives the code that gave it."""
    files = sorted([*Path(rbalign.__file__).parent.rglob("*.py"), Path(__file__), Path(cases.__file__)])
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]
    return platformdirs.user_cache_path("rbalign") / "honesty" / digest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the rows whose name holds one of these")
    parser.add_argument("--draws", type=int, default=FEWEST_DRAWS, help="of each generated kind")
    parser.add_argument(
        "--real-draws", type=int, default=2, help="relabellings of each real pair; 0 for none"
    )
    parser.add_argument("--folder", type=Path, help="for the draws; by default a cache that each edit renews")
    parser.add_argument("--workers", type=int, help="processes; by default one for each core")
    asked = parser.parse_args()
    folder = asked.folder or default_folder()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Draws are kept in {folder}", flush=True)
    tasks = [
        (name, number)
        for name, case in CASES.items()
        if cases.is_wanted(name, case, asked.names)
        for number in range(asked.real_draws if cases.is_real(case) else asked.draws)
    ]
    with worker_pool(workers=asked.workers):
        results = joblib.Parallel(batch_size=1)(joblib.delayed(draw)(*task, folder) for task in tasks)
    found = {}
    for (name, _), result in zip(tasks, results, strict=True):
        found.setdefault(name, []).append(result)
    report(found)


if __name__ == "__main__":
    main()
