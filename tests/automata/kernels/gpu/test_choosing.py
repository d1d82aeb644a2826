"""When the GPU is used, when it is not, and what happens when it goes wrong."""

import gc
import json
import os
import subprocess
import sys

import pytest
import wgpu

import samebits
from samebits.automata.kernels.gpu import device, plans
from samebits.automata.kernels.gpu.fields import DeviceField
from samebits.automata.kernels.programs import MAX_AGE
from samebits.automata.runtime import gpu_self_test, simulation
from samebits.automata.runtime.backends import bounded
from tests.support import THREE_AUTOMATA, cli, gpu, run_json, soup

SOUP = {"tiling": {"size": [64, 64], "boundary": "wrap"}, "automata": [soup()]}


@pytest.fixture
def adapter(monkeypatch):
    """The trusted adapter on a separate device, which a test may ruin."""
    separate = device.Gpu(gpu()._adapter)
    monkeypatch.setattr(gpu_self_test, "adapters", lambda: [separate])
    return separate


def python(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_the_command_line(here):
    name = gpu().name
    samebits.load(SOUP).save("a.json")
    cpu, ours = (run_json("a.json", "--gens", 9, flag) for flag in ("--cpu", "--gpu"))
    assert (cpu["backend"], ours["backend"], ours["hash"]) == ("cpu", f"gpu ({name})", cpu["hash"])
    assert (
        run_json(THREE_AUTOMATA, "--gpu")["backend"] == "cpu (the GPU does not run rules of rows)"
    )
    assert "not both" in cli("run", "a.json", "--cpu", "--gpu", status=2).output


@pytest.mark.parametrize("flags", [["--cpu"], []])
def test_short_runs_and_cpu_runs_never_load_wgpu(flags):
    arguments = ["run", "preset:life/square", "--gens", "9000", *flags]
    program = f"from samebits.cli import main; main({arguments}, standalone_mode=False)"
    assert python(f"{program}; import sys; print('wgpu' in sys.modules)").stdout.endswith("False\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Vulkan's drivers can be hidden")
def test_having_no_adapter():
    program = "from samebits.cli import main; main(['run', 'preset:life/square', '--gpu'])"
    done = python(program, VK_ICD_FILENAMES=os.devnull, VK_DRIVER_FILES=os.devnull)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("samebits: there is no GPU: wgpu finds no adapter")


def test_past_the_adapters_limits_the_cpu_runs_it(adapter):
    assert samebits.load(SOUP, backend="gpu").step().backend.startswith("gpu")
    adapter.max_bytes = 1 << 10
    ours = samebits.load(SOUP, backend="gpu").step(5)
    assert ours.hash == samebits.load(SOUP).step(5).hash
    assert ours.backend.startswith("cpu (it needs 1 MiB in one buffer")
    adapter.max_bytes = 1 << 14
    worlds = [samebits.load(SOUP, backend="gpu") for _ in range(9)]
    samebits.step_together(worlds, 5)
    assert {(w.hash, w.backend[:3]) for w in worlds} == {(ours.hash, "gpu")}


def test_loops_that_a_driver_would_cut_short_run_on_the_cpu():
    gpu()
    scene = {"tiling": {"size": [70_000, 2]}, "automata": [soup("R2,C0,M1,S3..9,B4..7,NM")]}
    ours = samebits.load(scene, backend="gpu").step(2)
    assert (ours.hash, "would loop" in ours.backend) == (samebits.load(scene).step(2).hash, True)


def wrapping_nothing(adapter, monkeypatch):
    """The shaders are told that a torus has a dead boundary."""
    monkeypatch.setattr(plans, "_BOUNDARIES", ("wrap", "live", "dead"))


def overflowing_ages(adapter, monkeypatch):
    """Ages that should have saturated are read back as 0."""
    fetch = DeviceField.fetch

    def corrupted(field):
        return [(cells, ages * (ages < MAX_AGE)) for cells, ages in fetch(field)]

    monkeypatch.setattr(DeviceField, "fetch", corrupted)


def ignoring_the_first_row(adapter, monkeypatch):
    """Each part of a long dispatch starts again from the first thread."""
    adapter._row_numbers = adapter.zeros(adapter._row_numbers.size // 4)


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("fault", [wrapping_nothing, overflowing_ages, ignoring_the_first_row])
def test_an_adapter_that_fails_its_self_test_is_never_used(adapter, monkeypatch, fault):
    fault(adapter, monkeypatch)
    trials, tests = list(gpu_self_test._trials()), []
    monkeypatch.setattr(
        gpu_self_test, "_trials", lambda: tests.append(1) or trials[:1] + trials[-2:]
    )
    adapter.key, adapter.is_hardware = os.urandom(8).hex(), True
    for _ in range(2):
        with pytest.raises(samebits.DeviceError, match=r"self-test of .* differs from the CPU"):
            samebits.load(SOUP, backend="gpu")
    assert (gpu_self_test.find_trusted_gpu(may_test=True), len(tests)) == (None, 1)
    gpu_self_test._verdict_path(adapter).unlink()


def out_of_memory(adapter):
    def refuse(**_):
        raise wgpu.GPUOutOfMemoryError("Not enough memory left.")

    adapter.device.create_buffer = refuse


def dropping_work(adapter):
    adapter.submit = adapter._waiting.clear


def lost(adapter):
    adapter.device.destroy()


FAULTS = [out_of_memory, dropping_work, lost]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_is_an_error_and_leaves_the_world_as_it_was(adapter, fault):
    ours = samebits.load(SOUP, backend="gpu").step(3)
    before = ours.hash
    fault(adapter)
    for _ in range(2):
        with pytest.raises(samebits.DeviceError, match=r"the GPU .* failed"):
            ours.step(3)
    assert (ours.hash, ours.generation) == (before, 3)


def test_a_state_that_is_lost_with_its_device_is_an_error(adapter):
    ours = samebits.load(SOUP, backend="gpu").step(3)
    lost(adapter)
    with pytest.raises(samebits.DeviceError):
        _ = ours.hash


@pytest.fixture
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(bounded, "SECONDS_TO_TRY", 1e-9)
    monkeypatch.setattr(simulation, "_STRETCH_COST", 20_000)


@pytest.mark.usefixtures("every_run_is_long")
@pytest.mark.parametrize("hardware", [False, True])
def test_unasked_only_hardware_is_tried_and_the_faster_goes_on(adapter, hardware):
    adapter.is_hardware = hardware
    ours = samebits.load(SOUP).step(5000)
    assert ours.hash == samebits.load(SOUP, backend="cpu").step(5000).hash
    assert ours.backend.startswith("gpu") == hardware == (adapter.dispatches > 0)
    assert adapter.dispatches < 1000  # on so small a world the CPU is the faster
    assert ours.backend.endswith("cpu (for part of the run)") == hardware


@pytest.mark.usefixtures("every_run_is_long")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_gpu_that_nobody_asked_for_fails_over_to_the_cpu(adapter, fault):
    adapter.is_hardware = True
    fault(adapter)
    ours = samebits.load(SOUP).step(500)
    assert (ours.hash, ours.backend) == (samebits.load(SOUP, backend="cpu").step(500).hash, "cpu")
    assert adapter.failure


@pytest.mark.usefixtures("every_run_is_long")
def test_a_broken_wgpu_stops_no_run_that_did_not_ask_for_it(monkeypatch):
    def broken():
        raise RuntimeError("Could not find WGPU library")

    monkeypatch.setattr(gpu_self_test, "adapters", broken)
    assert samebits.load(SOUP).step(500).backend == "cpu"


def test_long_work_is_cut_into_several_dispatches(adapter):
    scene = {"tiling": {"size": [600, 400]}, "automata": [soup("Lenia R=2,m=0.2,s=0.1")]}
    counts, hashes = [], {samebits.load(scene).step(2).hash}
    for adapter.max_work in (1 << 30, 1):
        before = adapter.dispatches
        hashes.add(samebits.load(scene, backend="gpu").step(2).hash)
        counts.append(adapter.dispatches - before)
    assert (len(hashes), counts[1] > counts[0]) == (1, True)


@pytest.mark.slow
def test_changed_rules_leave_nothing_on_the_device(adapter):
    ours, buffers = samebits.load(SOUP, backend="gpu"), []
    for count in range(1, 8):
        ours.change(rule=f"B{count}/S23").step()
        gc.collect()
        buffers.append(wgpu.diagnostics.object_counts.get_dict()["Buffer"]["count"])
    assert buffers[-1] == buffers[1]


@pytest.mark.slow
def test_doctor(here):
    name = gpu().name
    report = json.loads(cli("doctor", "--json").stdout)
    assert {"name": name, "self_test": "passed"}.items() <= report["adapters"][0].items()
    assert report["pins"]["engine"].endswith("match")
