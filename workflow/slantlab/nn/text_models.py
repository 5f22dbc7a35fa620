"""Runs a pretrained transformer on short texts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from transformers.utils import logging

from slantlab.errors import InputError
from slantlab.io.hub import Pretrained
from slantlab.io.progress import progress
from slantlab.nn.device import gains_from_bf16
from slantlab.nn.gpu import require_working, use_gpu
from slantlab.ragged import even_blocks

MAX_TOKENS, BATCH, FEWEST_TOKENS = 128, 64, 1024
SAFELY = {"local_files_only": True, "trust_remote_code": False}


class TextModel:
    """`kind` is one of transformers' `Auto` classes. Without a `device`, it takes any GPU.

    `bf16` holds only where the hardware gains from it.
    """

    def __init__(
        self,
        pretrained: Pretrained,
        kind: str = "AutoModel",
        device: str | None = None,
        bf16: bool = False,
    ) -> None:
        had_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
        logging.set_verbosity_error()  # it would list the unused weights of the model's head
        logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(pretrained.folder, **SAFELY)
            self.network, loading = getattr(transformers, kind).from_pretrained(
                pretrained.folder,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **SAFELY,
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{pretrained.name}: cannot be loaded: {cause}") from error
        finally:
            logging.set_verbosity(verbosity)
            if had_bars:
                logging.enable_progress_bar()
        # transformers fills in what is missing with random numbers, and with an empty vocabulary.
        if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise InputError(f"{pretrained.name}: has no trained weights for `{missing[0]}`")
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise InputError(f"{pretrained.name}: lacks the files of its tokenizer")
        if self.network.config.is_encoder_decoder and kind == "AutoModel":
            self.network = self.network.get_encoder()
        place = require_working(torch.device(device or ("cuda" if use_gpu() else "cpu")))
        self.network.to(place, torch.bfloat16 if bf16 and gains_from_bf16(place) else None).eval()

    def mean_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width]: the last layer, averaged over a text's tokens."""
        return self._run(self._tokens(texts), lambda out, _: out.last_hidden_state.float().mean(1))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, labels], of a classifier."""
        return self._run(self._tokens(texts), lambda output, _: output.logits.softmax(1))

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """[words, width]: the mean over layers and a word's pieces; zero if a piece is unknown."""
        tokenizer, start = self.tokenizer, self.tokenizer.bos_token_id
        special = torch.tensor(tokenizer.all_special_ids, device=self.network.device)
        tokens = self._tokens(words)
        # GPT and its kin add no first token, and give whichever comes first an outlandish vector.
        if start is not None and not tokenizer("")["input_ids"]:
            tokens = [[start, *pieces] for pieces in tokens]
        pieces = tokenizer(list(words), add_special_tokens=False)["input_ids"]
        is_known = np.array([tokenizer.unk_token_id not in each for each in pieces])

        def mean(output: Any, batch: Tensor) -> Tensor:
            is_piece = ~torch.isin(batch, special)[..., None]
            states = torch.stack(output.hidden_states).float().mean(0)
            return (states * is_piece).sum(1) / is_piece.sum(1).clip(1)

        return self._run(tokens, mean, output_hidden_states=True) * is_known[:, None]

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        longest = min(MAX_TOKENS, self.tokenizer.model_max_length)
        return self.tokenizer(list(texts), truncation=True, max_length=longest)["input_ids"]

    @torch.inference_mode()
    def _run(
        self, tokens: list[list[int]], read: Callable[[Any, Tensor], Tensor], **options: bool
    ) -> np.ndarray:
        """Texts of equal length go together, so nothing is padded."""
        lengths, batches, results = np.array([len(each) for each in tokens]), [], []
        for length in np.unique(lengths).tolist():
            alike = np.flatnonzero(lengths == length)
            most = max(BATCH, FEWEST_TOKENS // max(length, 1))
            batches += [alike[block] for block in even_blocks(len(alike), most)]
        for rows in progress(batches, "Encoding"):
            batch = torch.tensor([tokens[row] for row in rows], device=self.network.device)
            output = self.network(input_ids=batch, attention_mask=torch.ones_like(batch), **options)
            results.append(read(output, batch).cpu().numpy())
        return np.concatenate(results)[np.concatenate(batches).argsort()]
