"""Every Beam job, for comparing runners."""

OPTIONAL_STAGES = ["pairs", "cooccurrence", "term_doc", "ngrams"]
ALL_STAGES = ["tokens", "idf", "vocab", "huffman", "sampling", *OPTIONAL_STAGES, "keywords/tfidf"]


def run_every_job(cli, inputs, out, *runner, options=()):
    stages = [word for stage in OPTIONAL_STAGES for word in ("--with", stage)]
    cli("prepare", inputs, "--out", out, *stages, *options, *runner)
    cli("keywords", out, *runner)
