"""One update of a `Network`: autograd on copies, then AdaGrad for rows and Adam for layers."""

import threading
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from trainer.neural.network import Examples, Network
from trainer.neural.rows import CpuRows, TorchRows

LAYER_RATE = 0.01
"""Adam's rate, as a share of the rows'."""


class NetworkStep:
    """On a CPU, threads update at the same time, each from the weights as it found them."""

    def __init__(self, model: Network, kind: str, dtype: torch.dtype | None = None) -> None:
        self._model, is_cpu = model, model.table.is_cpu
        is_fused = kind == "fused" and is_cpu
        has_bfloat16 = is_fused and torch.cpu.get_capabilities().get("avx512_bf16", False)
        self._dtype = dtype or (torch.bfloat16 if has_bfloat16 else torch.float32)
        self._rows = (CpuRows if is_fused else TorchRows)(model, self._dtype)
        self._layers = {name: layer.detach() for name, layer in model.layers.items()}
        moments = [model.get_buffer(f"{name}_moments") for name in self._layers]
        self._means, self._squares = ([each[order] for each in moments] for order in (0, 1))
        self._updates = list(model.updates)
        self._whole_step = nullcontext() if is_fused else threading.Lock()
        self._adam_step = threading.Lock()

    def __call__(self, examples: Examples, lr: float) -> tuple[float, int]:
        with self._whole_step:
            loss = self._update(examples, lr)
        return loss.item(), len(examples.contexts)

    def _update(self, examples: Examples, lr: float) -> Tensor:
        lookups: tuple[np.ndarray, ...] = examples[:2]
        contexts, candidates = (self._rows.gather(ids).requires_grad_() for ids in lookups)
        layers = {
            name: layer.to(self._dtype, copy=True).requires_grad_()
            for name, layer in self._layers.items()
        }
        answers = [self._model.tensor(each) for each in examples.answers]
        loss = self._model.loss(contexts, candidates, layers, answers)
        slopes = torch.autograd.grad(loss, [contexts, candidates, *layers.values()])
        for role, ids in enumerate(lookups):
            self._rows.descend(role, ids.ravel(), slopes[role].reshape(ids.size, -1), lr)
        layer_slopes = [slope.float().contiguous() for slope in slopes[2:]]
        with self._adam_step:
            adam(
                list(self._layers.values()),
                layer_slopes,
                self._means,
                self._squares,
                [],
                self._updates,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=lr * LAYER_RATE,
                weight_decay=0,
                eps=1e-6,
                maximize=False,
            )
        return loss.detach()
