import numpy as np
import pytest
import torch

from tests.step_oracle import SHAPES, assert_matches_autograd, random_batch, random_model
from trainer.bag_steps_cpu import CpuBagStep
from trainer.bag_steps_torch import TorchBagStep
from trainer.batches import Bags, Batch, Targets
from trainer.tree_top import TreeTopStep, crowded_rows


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


def test_a_thread_moves_the_top_of_the_tree_by_its_share():
    model, alone = random_model("each"), random_model("each")
    before, batch = model.matrices()[1].copy(), random_batch(model, 40)
    loss = TreeTopStep(model, crowded=3, threads=4)(batch, 0.02)
    assert loss == CpuBagStep(alone)(batch, 0.02)
    np.testing.assert_array_equal(model.matrices()[0], alone.matrices()[0])
    expected = alone.matrices()[1] - before
    assert expected[-3:].any(axis=1).all()
    expected[-3:] /= 4
    np.testing.assert_allclose(model.matrices()[1] - before, expected, atol=1e-6)


def test_rows_are_copied_only_for_several_threads_and_enough_text():
    assert crowded_rows(rows=50, corpus_words=10**9, threads=16) == 50
    assert crowded_rows(rows=50, corpus_words=10**9, threads=1) == 0
    assert crowded_rows(rows=50, corpus_words=5000, threads=2) == 0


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
