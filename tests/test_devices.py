import ctypes
import importlib.util
import types

import pytest
import torch

from lexloom.errors import LexloomError
from schemas.execution import DeviceSettings
from schemas.models import settings_class
from trainer import bag_steps, devices
from trainer.bag_model import BagModel
from trainer.bag_steps_torch import TorchBagStep


@pytest.fixture
def no_driver(monkeypatch):
    load = ctypes.CDLL
    monkeypatch.setattr(
        ctypes,
        "CDLL",
        lambda name, *rest, **named: load(
            name and name.replace("libcuda", "absent"), *rest, **named
        ),
    )


@pytest.mark.usefixtures("no_driver")
def test_cuda_without_a_gpu_is_refused_before_any_work(cli, corpus, tmp_path):
    cli("run", corpus, "--out", tmp_path / "run", "--device", "cuda", fails="no NVIDIA driver")
    assert not (tmp_path / "run/tokens").exists()
    assert devices.choose_device("auto") == "cpu"


def test_a_gpu_that_is_not_there_is_refused(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", lambda name: None)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert devices.choose_device("auto") == "cuda:0"
    with pytest.raises(LexloomError, match="finds 2 GPU"):
        devices.choose_device("cuda:2")


@pytest.mark.parametrize(
    ("asked", "model", "tokens", "expected"),
    [
        ({}, "skipgram", 10**8, ("cuda:0", 16)),
        ({}, "fasttext", 10**8, ("cuda:0", 16)),
        ({"threads": 32}, "glove", 10**8, ("cuda:0", 32)),
        ({}, "skipgram", 10**5, ("cpu", 64)),
        ({}, "ngram", 10**8, ("cpu", 64)),
        ({"threads": 1}, "skipgram", 10**8, ("cpu", 1)),
        ({"device": "cuda", "threads": 1}, "nnlm", 10, ("cuda:0", 1)),
        ({"device": "cpu"}, "skipgram", 10**8, ("cpu", 64)),
    ],
)
def test_a_gpu_is_taken_where_it_gains(monkeypatch, asked, model, tokens, expected):
    monkeypatch.setattr(devices, "_obstacle", lambda index: None)
    monkeypatch.setattr(devices, "cpu_count", lambda: 64)
    settings = settings_class(model)()
    assert devices.device_and_threads(DeviceSettings(**asked), settings, tokens) == expected


def test_without_triton_pytorch_trains_and_the_log_says_so(monkeypatch, caplog):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(BagModel, "to", lambda model, device: model)
    step = bag_steps.bag_step(BagModel(4, 4, 8, pooled=False), "fused", "cuda:0")
    assert isinstance(step, TorchBagStep)
    assert "Triton is not installed" in caplog.text


def test_running_out_of_gpu_memory_says_how_much_the_model_needs(monkeypatch):
    def too_large(model, device):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    card = types.SimpleNamespace(total_memory=2**30 // 4)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: card)
    monkeypatch.setattr(torch.nn.Module, "to", too_large)
    model = torch.nn.Embedding(2**20, 384, device="meta")
    with (
        pytest.raises(LexloomError, match=r"needs 1\.50 GiB.*has 0\.25 GiB"),
        devices.explain_memory_errors("cuda:0"),
    ):
        devices.move_to(model, "cuda:0")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("order", [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_checkpoint_moves_between_devices(cli, prepared, monkeypatch, order):
    from tests.test_word2vec import assert_learned_topics
    from trainer import loop

    def save_and_stop(*arguments):
        save(*arguments)
        raise OSError("power cut")

    save = loop.save_checkpoint
    options = ["train", prepared, "--dim", 16, "--epochs", 4, "--device"]
    with monkeypatch.context() as patched:
        patched.setattr(loop, "save_checkpoint", save_and_stop)
        cli(*options, order[0], "--checkpoint-seconds", 0, fails="power cut")
    assert "Resuming" in cli(*options, order[1]).err
    assert_learned_topics(prepared / "models/skipgram")
