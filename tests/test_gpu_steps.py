"""The Triton steps: on a GPU where there is one, and otherwise under Triton's interpreter."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.step_oracle import SHAPES, assert_matches_autograd, random_batch, random_model
from trainer.glove_model import Cells, GloveModel
from trainer.glove_steps_torch import TorchGloveStep
from trainer.gpu.feeding import upload

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"  # Read as the kernels are defined.
pytest.importorskip("triton", reason="Triton is built for Linux only")

from trainer.gpu import bag_step, glove_step  # noqa: E402

FUSED_SHAPES = [shape for shape in SHAPES if shape != "each-softmax"]


@pytest.mark.parametrize("shape", FUSED_SHAPES)
@pytest.mark.parametrize("scale", [0.5, 3])
def test_bag_kernels_follow_autograd(shape, scale):
    # They update between the tiles of one example, so they agree to first order in the rate.
    model = random_model(shape, dim=40, scale=scale).to(DEVICE)
    batch = random_batch(model, 5)
    assert_matches_autograd(model, bag_step.TritonBagStep(model), batch, 1e-4, 0.02)


@pytest.mark.parametrize("shape", FUSED_SHAPES)
def test_programs_share_out_every_example_once(shape, monkeypatch):
    monkeypatch.setattr(bag_step, "EXAMPLES_PER_PROGRAM", 2)
    monkeypatch.setattr(bag_step, "damping", torch.ones_like)
    model = random_model(shape).to(DEVICE)
    batch = random_batch(model, 9)
    assert_matches_autograd(model, bag_step.TritonBagStep(model), batch, 1e-4, 0.02)


@pytest.mark.parametrize("cells_per_program", [4, 100])
def test_glove_kernel_follows_autograd(cells_per_program, monkeypatch):
    monkeypatch.setattr(glove_step, "CELLS_PER_PROGRAM", cells_per_program)
    rng = np.random.default_rng(0)
    cells = Cells(*rng.integers(0, 9, (2, 21), np.int32), *rng.random((2, 21), np.float32))

    def changes(make_step, device):
        model = GloveModel(9, 40).to(device)
        with torch.no_grad():
            model.word *= 40
            model.context *= 40
            model.squares *= 100  # Large sums make the order of colliding cells matter little.
        before = [tensor.clone() for tensor in model.state_dict().values()]
        loss, count = make_step(model)(Cells(*upload(cells, torch.device(device))), 0.01)
        after = model.state_dict().values()
        return loss, count, [(new - old).cpu() for new, old in zip(after, before, strict=True)]

    loss, count, found = changes(glove_step.TritonGloveStep, DEVICE)
    expected_loss, _, expected = changes(lambda m: TorchGloveStep(m, cells_per_update=1), "cpu")
    assert (loss, count) == (pytest.approx(expected_loss, rel=0.01), 21)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.02 * theirs.abs().max().item())


def test_every_kernel_compiles_for_hopper(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.compile_for_hopper"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("sm_90") == 4
