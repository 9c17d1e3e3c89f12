"""A module for each command, with `configure(parser)` and `execute(options)`."""

SUMMARIES = {
    "run": "prepare a corpus, train, find keywords and write a report",
    "prepare": "tokenize and count a corpus into a run folder",
    "train": "train a model on a run folder",
    "keywords": "find the keywords of each document",
    "tokenize": "print each line's tokens",
    "similar": "list the nearest words",
    "analogy": "solve a : b :: c : ?",
    "predict": "label each line with a classifier",
    "score": "give each line a probability with a language model",
    "evaluate": "score models on test sets",
    "vectorize": "turn documents into vectors",
    "import": "make a model from another tool's vectors",
    "export": "write a model in another tool's format",
    "report": "write a run folder's report.html",
    "retrain": "update a run folder with new text and publish a release",
    "releases": "list a run folder's releases",
    "rollback": "make an earlier release the current one",
}
