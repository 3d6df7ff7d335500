"""Writes SmolLM2-135M-Instruct as a GGUF file, for the tests against llama.cpp's server.

Its makers publish it only in other formats, and llama.cpp's own converter needs PyTorch.
Usage: gguf_from_hub.py OUTPUT
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

source = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]))
config = json.loads((source / "config.json").read_text())
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

out = gguf.GGUFWriter(sys.argv[1], "llama")
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_head_count(heads["q_proj"])
out.add_head_count_kv(heads["k_proj"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_rope_freq_base(config["rope_theta"])

tokenizer = json.loads((source / "tokenizer.json").read_text())
vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)

# A safetensors file is a length, a JSON header of that length, and the weights, here in bfloat16.
raw = (source / "model.safetensors").read_bytes()
start = 8 + int.from_bytes(raw[:8], "little")
header = json.loads(raw[8:start])
header.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, entry in header.items():
    begin, end = entry["data_offsets"]
    halves = np.frombuffer(raw[start + begin : start + end], np.uint16)
    weights = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
    if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the rotary dimensions in another order.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(np.float16) if weights.ndim == 2 else weights)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
