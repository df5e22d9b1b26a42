"""Downloads SmolLM2-135M-Instruct and writes it as an 8-bit GGUF file, without PyTorch.

Usage: local-models-weights.py OUTPUT WINDOW DOWNLOAD_FOLDER

WINDOW replaces the length that the model was trained on, which Ollama never goes past.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that the weights are stored in)
import numpy
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARCHITECTURE = gguf.MODEL_ARCH.LLAMA
QUANTIZED = gguf.GGMLQuantizationType.Q8_0


def describe_network(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for add, field in [
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[field])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    vocabulary = gguf.BpeVocab(folder)
    tokens, _scores, kinds = zip(*vocabulary.all_tokens())
    added = json.loads((folder / "tokenizer.json").read_text())["added_tokens"]
    controls = {token["id"] for token in added}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if id in controls else kind for id, kind in enumerate(kinds)]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def in_rotary_pairs(matrix: numpy.ndarray, head_size: int) -> numpy.ndarray:
    """Transformers keeps the two halves of each head's rows apart; llama.cpp alternates them."""
    rows = numpy.arange(len(matrix)).reshape(-1, 2, head_size // 2)
    return matrix[rows.transpose(0, 2, 1).ravel()]


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    names = gguf.TensorNameMap(ARCHITECTURE, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, stored in load_file(folder / "model.safetensors").items():
        name = names[source.removesuffix(".weight")] + ".weight"
        tensor = stored.astype(numpy.float32)
        if ".attn_q." in name or ".attn_k." in name:
            tensor = in_rotary_pairs(tensor, head_size)
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            writer.add_tensor(name, gguf.quantize(tensor, QUANTIZED), raw_dtype=QUANTIZED)


def main(output: str, window: str, download: str) -> None:
    folder = Path(download)
    for file in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]:
        hf_hub_download(MODEL, file, local_dir=folder)
    config = json.loads((folder / "config.json").read_text())

    writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    writer.add_context_length(int(window))
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
