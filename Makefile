# Every target sets up what it needs. uv finds or fetches the Python in .python-version.
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: install demo test lint peers

install: .venv/.installed

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/.installed: pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --allow-existing .venv
	$(UV) pip install --quiet --compile-bytecode --python .venv --editable . --group dev
	touch $@

demo: install
	$(BIN)/lexloom run --config examples/demo.toml --overwrite
	$(BIN)/lexloom similar runs/demo/models/skipgram tea 火车 --top 5
	$(BIN)/python examples/show_keywords.py runs/demo

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# gensim has no build past Python 3.13, so the benchmarks' peers get an environment of their own.
peers: | $(UV)
	$(UV) venv --quiet --allow-existing --no-project --python 3.13 .peers
	$(UV) pip install --quiet --compile-bytecode --python .peers gensim fasttext jieba yake scikit-learn pyarrow tensorboard nltk
