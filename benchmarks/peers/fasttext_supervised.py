"""Train fastText's classifier on tokens, with n-grams as ours has. Prints the seconds of saving."""

import os
import sys
import time

import fasttext

tokens, stored, epochs, loss = sys.argv[1:]
features = {"wordNgrams": 2, "minn": 3, "maxn": 5, "dim": 32}
threads = len(os.sched_getaffinity(0))
model = fasttext.train_supervised(
    tokens, epoch=int(epochs), loss=loss, thread=threads, verbose=0, **features
)
trained = time.perf_counter()
model.save_model(stored)
print(time.perf_counter() - trained)
