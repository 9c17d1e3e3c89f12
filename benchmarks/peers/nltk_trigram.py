"""Train NLTK's interpolated Kneser-Ney trigram on one file, and print its perplexity on another."""

import sys
from pathlib import Path

from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import trigrams

train, test = ([line.split() for line in Path(f).read_text().splitlines()] for f in sys.argv[1:])
model = KneserNeyInterpolated(3, discount=0.75)
model.fit(*padded_everygram_pipeline(3, train))
events = [each for line in test for each in trigrams(["<s>", "<s>", *line, "</s>"])]
print(round(model.perplexity(events), 2))
