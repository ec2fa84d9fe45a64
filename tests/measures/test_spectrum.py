"""[spectrum]: amplitudes, the dominant frequency, and the warning of aliasing."""

import numpy as np
import pytest
import xarray as xr
from jobs import builtin, equations, pendulum, table
from pytest import approx


def tone(frequency):
    return equations(f"x'' = -{frequency}^2*x") + table("initial", x=1)


def test_a_linear_response_is_one_line_at_the_drive(run_job, cli):
    path = run_job(equations("x'' = -0.5*x' - x + cos(2*t)", period="pi") + "[spectrum]\n")
    result = xr.load_dataset(path, decode_timedelta=False)
    # The window gives half of a line to each neighbour of its bin.
    expected = np.zeros(4097)
    expected[255:258] = np.array([0.5, 1, 0.5]) / np.sqrt(10)
    assert result.spectrum.values == approx(expected, abs=1e-9)
    assert result.frequency.values[256] == 1
    assert result.dominant_frequency.item() == approx(2, 1e-9)
    cli("verify", path)


def test_the_cascade_adds_subharmonics_and_chaos_fills_the_gaps(solve):
    result = solve(pendulum() + "[sweep]\nF_d = [0.9, 1.07, 1.47, 1.15, 0]\n[spectrum]\n")
    lines = result.spectrum.sel(frequency=[1, 0.5, 0.25, 0.125]).values > 1e-6
    assert lines.sum(axis=1).tolist() == [1, 2, 3, 4, 0]
    entropy = result.spectral_entropy.values
    assert entropy[3] > 2 * entropy[:3].max()
    assert np.isnan([entropy[4], result.dominant_frequency.values[4]]).all()


@pytest.mark.parametrize("samples", [1024, 1000, 1009])
def test_it_is_the_transform_of_the_windowed_samples(solve, samples):
    result = solve(tone(1.234) + table("spectrum", transient=0, duration=100, samples=samples))
    signal = np.cos(1.234 * 100 * np.arange(samples) / samples)
    window = np.hanning(samples + 1)[:-1]
    mean = np.average(signal, weights=window)
    expected = 4 * np.abs(np.fft.rfft((signal - mean) * window)) / samples
    assert result.spectrum.values == approx([abs(mean), *expected[1:]], abs=1e-8)
    assert result.frequency.values[1] == approx(2 * np.pi / 100)
    assert result.dominant_frequency.item() == approx(1.234, 1e-5)


def test_a_map_is_sampled_at_each_iterate(solve):
    result = solve(builtin("logistic", r=3.2) + table("spectrum", duration=64))
    assert result.dominant_frequency.item() == approx(np.pi)
    assert result.spectrum.values[[0, 16, 32]] == approx([4.2 / 6.4, 0, np.sqrt(0.84) / 6.4])


@pytest.mark.parametrize(
    ("frequency", "warned"),
    # The samples are 0.122 apart, so they resolve up to 25.7. At 51.47 they are all the same.
    [(15, False), (30, True), (2 * np.pi * 8.192, True), (103.5, True)],
)
def test_a_signal_too_fast_for_its_samples_gets_a_warning(cli, tmp_path, frequency, warned):
    (tmp_path / "job.toml").write_text(
        tone("w") + table("parameters", w=frequency) + "[spectrum]\n"
    )
    assert ("Raise `samples`" in cli("run", "job.toml").stderr) == warned


@pytest.mark.thorough
def test_narrow_spikes_get_the_warning_until_they_are_resolved(cli, tmp_path):
    job = builtin("van-der-pol", mu=30) + table("spectrum", of="x_dot")
    (tmp_path / "job.toml").write_text(job)
    assert "aliases" in cli("run", "job.toml").stderr
    assert (
        "aliases" not in cli("run", "job.toml", "--force", "--set=spectrum.samples=262144").stderr
    )
