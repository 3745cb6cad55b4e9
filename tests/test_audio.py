import numpy as np
import pytest
import soundfile

from dimflow.kinds.audio import Reading
from dimflow.kinds.audio.read import read


def tone(rate, hertz=441):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)


@pytest.mark.parametrize(
    ("suffix", "rate", "channels"), [("wav", 44100, 1), ("flac", 22050, 2), ("ogg", 48000, 2)]
)
def test_formats_rates_and_stereo_give_the_same_windows(tmp_path, rng, suffix, rate, channels):
    soundfile.write(path := tmp_path / f"a.{suffix}", np.tile(tone(rate)[:, None], channels), rate)
    points, *_ = read([path], Reading(44100, 200, 1, None))
    assert points.shape == (220, 200)
    np.testing.assert_allclose(points[5:-5], np.tile(tone(44100)[:200] * 2 * np.sqrt(2), (210, 1)), atol=0.1)


def test_silence_is_cut_and_reported(tmp_path, rng):
    soundfile.write(
        path := tmp_path / "a.wav", np.concatenate([rng.uniform(0.1, 0.5, 8820), np.zeros(22050)]), 44100
    )
    points, facts, _ = read([path], Reading(44100, 200, 2, 500))
    assert facts["excluded_seconds"]["digital silence"] == 0.5
    assert max(time for time, _ in facts["segments"]) <= 8820 - 399
    np.testing.assert_allclose(points.std(axis=1), np.ones(500), rtol=1e-5)


@pytest.mark.parametrize("suffix", ["ogg", "flac", "aiff"])
def test_other_cut_formats(tmp_path, rng, suffix):
    soundfile.write(path := tmp_path / f"a.{suffix}", rng.normal(size=100_000) / 10, 44100)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match="truncated|damaged"):
        read([path], Reading(44100, 200, 1, None))


def test_damaged_sound(tmp_path, rng):
    soundfile.write(path := tmp_path / "a.wav", tone(44100), 44100)
    for length, message in (50_000, "truncated"), (10, "damaged"):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(ValueError, match=message):
            read([path], Reading(44100, 200, 1, None))
