"""Train fastText's skip-gram with its defaults. Prints the seconds spent saving word2vec text."""

import os
import sys
import time

import fasttext

tokens, vectors, epochs = sys.argv[1:]
threads = len(os.sched_getaffinity(0))
model = fasttext.train_unsupervised(tokens, epoch=int(epochs), thread=threads, verbose=0)
trained = time.perf_counter()
words = [word for word in model.words if word != "</s>"]
with open(vectors, "w", encoding="utf-8") as text:  # noqa: PTH123
    print(len(words), model.get_dimension(), file=text)
    for word in words:
        print(word, *(f"{value:.6g}" for value in model[word].tolist()), file=text)
print(time.perf_counter() - trained)
