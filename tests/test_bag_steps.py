import numpy as np
import pytest
import torch

from tests.step_oracle import ROWS, SHAPES, assert_matches_autograd, random_batch, random_model
from trainer.bag_steps_cpu import CpuBagStep
from trainer.bag_steps_torch import TorchBagStep
from trainer.batches import Bags, Batch, Targets
from trainer.crowded_rows import CrowdedRowsStep, merge_weights


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_fused_step_is_gradient_descent(shape, seed):
    model = random_model(shape, seed=seed)
    assert_matches_autograd(model, CpuBagStep(model), random_batch(model, 20, seed), 0.02, 1e-4)


def test_rows_wider_than_one_register():
    model = random_model("each", dim=100, scale=0.2)
    assert_matches_autograd(model, CpuBagStep(model), random_batch(model, 20), 0.02, 1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_saturated_scores_keep_their_loss_and_gradient(shape):
    model = random_model(shape, scale=12)
    assert (model.input @ model.output.T).abs().max() > 1000
    assert_matches_autograd(model, CpuBagStep(model), random_batch(model, 1), 0.02, 1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_torch_step_is_gradient_descent(shape):
    model = random_model(shape)
    step = TorchBagStep(model, examples_per_update=1)
    assert_matches_autograd(model, step, random_batch(model, 20), 0.02, 1e-4)


def test_torch_step_pads_uneven_examples_without_effect():
    model = random_model("pooled")
    step = TorchBagStep(model, examples_per_update=4)
    assert_matches_autograd(model, step, random_batch(model, 8), 2e-4, 0.02)


@pytest.mark.parametrize(("shape", "crowded"), [("each", 3), ("pooled-softmax", ROWS)])
def test_copies_of_crowded_rows_train_as_the_rows_do(shape, crowded):
    model = random_model(shape)
    step = CrowdedRowsStep(model, crowded, threads=2)
    for seed in range(3):  # Both copies get a turn.
        assert_matches_autograd(model, step, random_batch(model, 20, seed), 0.02, 1e-4)


@pytest.mark.parametrize(
    ("moved", "other_squares", "weight"),
    [([0, 0], 0, 1), ([0, 2], 4, 1), ([1, 0], 1, 0.5), ([3, 0], 9, 0), ([0, 1], 60, 1 / 8)],
)
def test_a_change_yields_to_those_made_meanwhile(moved, other_squares, weight):
    changes = np.float32([[2, 0], [0, 0]])
    weights = merge_weights(changes, np.float32([moved] * 2), np.full(2, other_squares))
    assert weights[0] == weight
    assert np.isfinite(weights[1])


def test_objective_is_the_textbook_one():
    model = random_model("each")
    batch = Batch(
        Bags(np.array([0, 1]), np.int32([2])),
        Targets(np.array([0, 2]), np.int32([3, 5]), np.float32([1, -1])),
    )
    word, center, noise = model.input[2], model.output[3], model.output[5]
    expected = -torch.sigmoid(word @ center).log() - torch.sigmoid(-word @ noise).log()
    assert model(batch).item() == pytest.approx(expected.item(), rel=1e-5)


def test_a_weight_that_is_not_a_number_shows_in_the_loss():
    model = random_model("each")
    model.input.data[:, 0] = torch.nan
    assert np.isnan(CpuBagStep(model)(random_batch(model, 3), 0.02)[0])
