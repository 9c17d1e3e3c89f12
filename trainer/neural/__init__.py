"""The feed-forward networks over word vectors: NNLM and C&W."""
