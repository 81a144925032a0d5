"""Sentence embeddings by all-MiniLM-L6-v2 (Reimers, Gurevych; Apache-2.0), in its ONNX form."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 128


def encode(texts: Sequence[str]) -> NDArray[np.float32]:
    """The mean of each text's token vectors, scaled to length 1."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    tokens = [encoding.ids for encoding in tokenizer.compile().encode_batch(list(texts))]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), network.get_outputs()[0].shape[-1]), np.float32)
    # Texts of one length make a batch that needs no padding.
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(alike, -(-len(alike) // 16)):
            ids = np.array([tokens[row] for row in rows], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vectors[rows] = network.run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
