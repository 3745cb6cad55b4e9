"""Everything else: the hull, Hidalgo, memory at the stated sizes, and each feature at ten times its usual size."""

import tempfile
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
from timing import Rows, against, in_child, seconds, timed

import dimflow
from dimflow.simulate.manifolds import five_manifolds


def hull() -> Rows:
    from scipy.optimize import linprog

    rows = []
    for n, d, spread in (5000, 10, 1), (10_000, 30, 1), (10_000, 30, 0.5):
        points, queries = inputs.noise(n, d).astype(float), spread * inputs.noise(1000, d).astype(float)
        equations = np.vstack([points.T, np.ones(n)])
        ours, inside = timed(lambda points=points, queries=queries: dimflow.in_hull(points, queries))
        peer, theirs = timed(
            lambda n=n, equations=equations, queries=queries: [
                linprog(np.zeros(n), A_eq=equations, b_eq=[*query, 1]).status == 0 for query in queries[:25]
            ]
        )
        np.testing.assert_array_equal(inside[:25], theirs)
        row = {
            "Points": f"{n:,} x {d}",
            "Queries inside": f"{inside.mean():.0%}",
            "dimflow": seconds(ours),
            "linprog": seconds(40 * peer),
        }
        rows.append(row | against(40 * peer / ours))
    return rows


def hidalgo() -> Rows:
    from sklearn.metrics import normalized_mutual_info_score

    runs = []
    for seed in range(10):
        points, truth = five_manifolds(5000, np.random.default_rng(100 + seed))
        time, fit = timed(lambda points=points, seed=seed: dimflow.hidalgo(points, 5, seed=seed), 0, 1)
        runs.append((time, normalized_mutual_info_score(truth, fit.labels)))
    times, scores = np.transpose(runs)
    code = "import dimflow, numpy; from dimflow.simulate.manifolds import five_manifolds as make; "
    time, peak, _ = in_child(
        code + "dimflow.hidalgo(make(32_000, numpy.random.default_rng(0))[0], 5, sweeps=10_000, chains=1)"
    )
    rows = [
        {
            "Work": "Five manifolds, 10 draws and seeds",
            "Result": f"NMI {scores.min():.2f} to {scores.max():.2f}, in {seconds(times.max())} at most",
        },
        {
            "Work": "32,000 points x 10,000 sweeps, one chain",
            "Result": f"{seconds(time)}, {peak * 1000:.0f} MB",
        },
    ]
    try:
        from aeon.segmentation import HidalgoSegmenter
    except ImportError:
        return [
            *rows,
            {
                "Work": "One sweep against aeon's",
                "Result": "not measured: aeon is not installed",
            },
        ]
    points, _ = five_manifolds(1000, np.random.default_rng(0))

    def per_sweep(run, few: int, many: int) -> float:
        return (timed(lambda: run(many), 1)[0] - timed(lambda: run(few), 1)[0]) / (many - few)

    ours = per_sweep(lambda sweeps: dimflow.hidalgo(points, 5, sweeps=sweeps, chains=1), 1000, 21_000)
    peer = per_sweep(
        lambda sweeps: HidalgoSegmenter(K=5, n_iter=sweeps, burn_in=0.1, sampling_rate=1).fit(points, axis=0),
        5,
        25,
    )
    return [
        *rows,
        {
            "Work": "One sweep at n = 1,000",
            "Result": f"{seconds(ours)} against aeon's {seconds(peer)}: {peer / ours:,.0f}x",
        },
    ]


def _write_recording(path: Path, length: int, channels: int, rate: int) -> Path:
    from edfio import Edf, EdfSignal

    random = np.random.default_rng(0)
    Edf(
        [
            EdfSignal(random.standard_normal(length * rate), rate, label=f"E{at}", physical_dimension="uV")
            for at in range(channels)
        ]
    ).write(path)
    return path


def memory() -> Rows:
    """Peak resident memory of the largest process."""
    from workflow import COMMAND

    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder, random = Path(name), np.random.default_rng(0)
        matrix = np.lib.format.open_memmap(folder / "large.npy", "w+", np.float32, (10**6, 512))
        for start in range(0, 10**6, 50_000):
            matrix[start : start + 50_000] = random.standard_normal((50_000, 512), np.float32)
        for n in 250_000, 10**6:
            time, peak, _ = in_child(
                f"import dimflow, numpy; dimflow.estimate(numpy.load({matrix.filename.as_posix()!r},"
                f" 'r')[:{n}], queries=10_000)"
            )
            rows.append(
                {
                    "Work": f"{n:,} x 512 noise, memory-mapped, 10,000 queries",
                    "Time": seconds(time),
                    "Peak memory": f"{peak - n * 2048 / 1e9:.2f} GB beyond the input",
                }
            )
        images = inputs.cifar_images()
        np.save(
            folder / "images.npy", np.concatenate([np.roll(images, shift, axis=1) for shift in range(10)])
        )
        _write_recording(folder / "hour.edf", 3600, 128, 1000)
        studies = {
            "100,000 images, raw, to estimates.tsv": "{kind: images, path: images.npy}",
            "One hour of 128 channels at 1 kHz, 5,000 queries, to estimates.tsv": (
                "{kind: recordings, path: hour.edf, queries: 5000}"
            ),
        }
        for work, dataset in studies.items():
            (folder / "config.yaml").write_text(
                f"{{study: s, k_values: [20], analyses: {{intervals: false}}, datasets: {{d: {dataset}}}}}"
            )
            command = [str(COMMAND), "run", "--cores", "all", "results/s/estimates.tsv"]
            code = (
                f"import resource, subprocess; subprocess.run({command}, cwd={name!r}, check=True);"
                " print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
            )
            time, _, peak = in_child(code)
            rows.append(
                {
                    "Work": work,
                    "Time": seconds(time),
                    "Peak memory": f"{int(peak) * 1024 / 1e9:.2f} GB",
                }
            )
    return rows


def growth() -> Rows:
    from dimflow.io.matrices import read_matrix
    from dimflow.kinds.images.pixels import pixels
    from dimflow.kinds.recordings import Reading
    from dimflow.kinds.recordings.protocol import to_points
    from dimflow.kinds.recordings.signal import read_recording

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def table(size: int):
            pd.DataFrame(inputs.noise(5000 * size, 60)).to_csv(path := folder / "table.csv")
            return lambda: read_matrix(path)

        def recording(size: int):
            path = _write_recording(folder / "recording.edf", 60 * size, 64, 500)
            return lambda: to_points(
                read_recording(path), Reading(250, [1, 80], None, None, None, None, True)
            )

        def on_eeg(function, *arguments, **options):
            return lambda size: lambda: function(inputs.eeg()[: 7500 * size], *arguments, **options)

        def readout(size: int):
            responses = inputs.noise(960 * size, 100)
            return lambda: dimflow.readout_dimension(responses, np.arange(len(responses)) % 24)

        # Left to itself, the stride would differ between the two sizes.
        limited = {"temporal": "auto", "stride": 1, "queries": 2000}
        features = {
            "Read a CSV of 5,000 x 60": table,
            "Read and filter 60 s of 64 channels": recording,
            "Raw pixels of 1,000 images": lambda size: (
                lambda: pixels(inputs.cifar_images()[: 1000 * size], [16, 32])
            ),
            "Readout dimension of 960 trials": readout,
            'EEG of 7,500 samples: `temporal="auto"` and the MLE': on_eeg(
                dimflow.estimate, "mle", 20, **limited | {"stride": None}
            ),
            "Intervals": on_eeg(dimflow.estimate, "mle", 20, interval=True, **limited),
            "Nulls and surrogates": on_eeg(dimflow.null_estimates, **limited),
            "Shuffled null": on_eeg(dimflow.shuffle_null, **limited),
            "Against n": on_eeg(dimflow.sample_size_curve, **limited),
            "Against scale": on_eeg(dimflow.scale_dependence, **limited),
            "Correlation dimension": on_eeg(dimflow.correlation_dimension, **limited),
            "PCA": on_eeg(dimflow.pca_dimension),
            "Sliding windows": on_eeg(dimflow.window_dimensions, 1000, stride=1),
            "Held-out hull": on_eeg(dimflow.interpolation_probability, **limited),
            "Hidalgo": on_eeg(dimflow.hidalgo, 3, sweeps=200),
        }
        rows = []
        for feature, prepare in features.items():
            usual, large = (timed(prepare(size), 1)[0] for size in (1, 10))
            rows.append(
                {
                    "Feature": feature,
                    "Usual size": seconds(usual),
                    "Ten times": seconds(large),
                    "Growth": f"{large / usual:.1f}x",
                }
            )
    return rows
