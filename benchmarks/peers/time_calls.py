"""Time Python calls on what `benchmarks.everything` wrote. Prints each one's seconds, as JSON."""

import json
import sys
import timeit
from pathlib import Path

tool, out = sys.argv[1], Path(sys.argv[2])
lines = [line.partition(" ")[2] for line in (out / "text.txt").read_text().split("\n")[:1000]]
sentence = "支持向量机是一种二分类模型，它的基本模型是定义在特征空间上的间隔最大的线性分类器。"
shared = [
    "vectors['the']",
    "vectors[words]",
    "'the' in vectors",
    "vectors.get_index('the')",
    "vectors.most_similar('the')",
    "vectors.most_similar(['the', 'of'], ['and'])",
    "vectors.similar_by_vector(vectors['the'])",
    "vectors.similarity('the', 'of')",
    "vectors.n_similarity(words[:5], words[5:10])",
    "vectors.doesnt_match(words[:5])",
]
if tool == "lexloom":
    import lexloom

    names = ["skipgram", "fasttext", "classifier", "ngram", "nnlm", "classes"]
    vectors, subwords, classifier, ngram, nnlm, classes = (
        lexloom.load(out / "main/models" / name) for name in names
    )
    extractor, vectorizer = lexloom.KeywordExtractor(out / "main"), lexloom.Vectorizer(out / "main")
    own = {
        "neighbours of 1,000 words": "vectors.most_similar_batch(words)",
        "predict a sentence": "classifier.predict(sentence)",
        "predict 1,000 lines": "classifier.predict(lines)",
        "keywords of a sentence": "extractor.extract(sentence)",
        "keywords of 1,000 lines": "extractor.extract_batch(lines)",
    }
    shared += ["vectors.embed(sentence)", "vectors.embed(lines)", "subwords['unfriendliest']"]
    shared += ["vectorizer.transform(lines)", "classes.most_similar('the')"]
    shared += [f"{m}.score({text})" for m in ("ngram", "nnlm") for text in ("sentence", "lines")]
else:
    import fasttext
    import jieba.analyse  # noqa: F401  The statements use it.
    from gensim.models import KeyedVectors

    vectors = KeyedVectors.load_word2vec_format(out / "skipgram.word2vec-bin", binary=True)
    classifier = fasttext.load_model(str(out / "fasttext.bin"))
    own = {
        "neighbours of 1,000 words": "[vectors.most_similar(word) for word in words]",
        "predict a sentence": "classifier.predict([' '.join(jieba.cut(sentence))])",
        "predict 1,000 lines": "classifier.predict([' '.join(jieba.cut(s)) for s in lines])",
        "keywords of a sentence": "jieba.analyse.extract_tags(sentence, 10)",
        "keywords of 1,000 lines": "[jieba.analyse.extract_tags(s, 10) for s in lines]",
    }
words = vectors.index_to_key[:1000]

seconds = {}
for name, statement in ({call: call for call in shared} | own).items():
    timer = timeit.Timer(statement, globals=globals())
    timer.timeit(30 if timer.timeit(1) < 0.02 else 1)
    count, total = timer.autorange()
    seconds[name] = total / count
print(json.dumps(seconds))
