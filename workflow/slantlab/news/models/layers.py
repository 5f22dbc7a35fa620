"""Layers that several recommenders share."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import full_precision, pick, put
from slantlab.nn.linear import Linear
from slantlab.nn.recurrent import last_states
from slantlab.nn.sequences import Convolution, Dropout, Sequences, look_up, weighted_sums
from slantlab.ragged import Ragged

LABEL_WIDTH = 100


def titles(news: News) -> Ragged:
    """An empty title reads as the one word 0."""
    return news.ragged("title_words").fill_empty(0)


class Words(nn.Module):
    """Word vectors that start from the pretrained ones, with dropout."""

    def __init__(self, vocabulary: Vocabulary, dropout: float) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.tensor(vocabulary.pretrained["words"]))
        self.width = self.vectors.shape[1]
        self.dropout = Dropout(dropout, self.width)

    def forward(self, texts: Ragged) -> tuple[Tensor, Sequences]:
        table, sequences = look_up(self.vectors, texts)
        return self.dropout(table), sequences


class Label(nn.Module):
    """An embedding of each news's category or subcategory."""

    def __init__(self, vocabulary: Vocabulary, column: str) -> None:
        super().__init__()
        self.feature = f"{column}_number"
        self.vectors = nn.Parameter(0.1 * torch.randn(len(vocabulary.names[column]), LABEL_WIDTH))

    def forward(self, news: News) -> Tensor:
        return pick(self.vectors, news.numbers(self.feature))


class AdditiveAttention(nn.Module):
    def __init__(self, width: int, attention_width: int) -> None:
        super().__init__()
        self.logits = nn.Sequential(
            Linear(width, attention_width), nn.Tanh(), Linear(attention_width, 1, bias=False)
        )

    def forward(self, values: Tensor, owners: np.ndarray, count: int) -> Tensor:
        return weighted_sums(values, self.logits(values), owners, count)


class AttentiveUser(AdditiveAttention):
    """A user as additive attention over the history."""

    def encode(self, table: Tensor, histories: Sequences) -> Tensor:
        values, logits = (pick(rows, histories.items) for rows in (table, self.logits(table)))
        return weighted_sums(values, logits, histories.owners, histories.count)


class SelfAttentionEncoder(nn.Module):
    """NRMS's encoder of both titles and histories: self-attention, then additive attention."""

    def __init__(self, width: int, settings: RecommenderSettings, dropout: float) -> None:
        super().__init__()
        self.heads = settings.heads
        self.project = Linear(width, 3 * settings.width, bias=False)
        for weight in self.project.weight.chunk(3):
            nn.init.xavier_uniform_(weight)
        self.dropout = Dropout(dropout, settings.width)
        self.pool = AdditiveAttention(settings.width, settings.attention_width)

    def forward(self, table: Tensor, sequences: Sequences) -> Tensor:  # [sequences, width]
        projected = pick(self.project(table), sequences.items)  # [items, 3 × width]
        # Products this small gain nothing from bf16, which compiles a kernel for each shape.
        with full_precision(table):
            attended = torch.cat([self._attend(block) for block in sequences.blocks(projected)])
        return self.pool(self.dropout(attended), sequences.owners, sequences.count)

    def _attend(self, block: Tensor) -> Tensor:  # [sequences, length, 3 × width]
        count, length, _ = block.shape
        by_head = block.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        query, key, value = packed_as(by_head, torch.float32).flatten(1, 2)
        logits = torch.bmm(query, key.mT).mul_(query.shape[-1] ** -0.5)
        # A softmax, in steps: PyTorch's own is slow on rows as short as a title.
        odds = logits.sub_(logits.detach().amax(2, keepdim=True)).exp_()
        mixed = torch.bmm(odds / odds.sum(2, keepdim=True), value).unflatten(0, (count, self.heads))
        return packed_as(mixed.transpose(1, 2), block.dtype).view(count * length, -1)


def packed_as(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """Contiguous and converted, in one copy."""
    return tensor.to(dtype, copy=True, memory_format=torch.contiguous_format)


class CNNEncoder(nn.Module):
    """A convolution of window 3, then additive attention."""

    def __init__(self, width: int, settings: RecommenderSettings) -> None:
        super().__init__()
        self.convolve = Convolution(width, settings.width, window=3, before=1)
        self.dropout = Dropout(settings.dropout, settings.width)
        self.pool = AdditiveAttention(settings.width, settings.attention_width)

    def forward(self, table: Tensor, texts: Sequences) -> Tensor:  # [texts, width]
        return self.pool(
            self.dropout(self.convolve(table, texts).relu()), texts.owners, texts.count
        )


class RecurrentUser(nn.Module):
    """A user as the last state of a GRU over the history."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, width)

    def forward(self, table: Tensor, histories: Sequences, start: Tensor | None = None) -> Tensor:
        return last_states(self.gru, table, histories, start)


class Entities(nn.Embedding):
    """Entity vectors, fine-tuned. The table is large and a batch touches little of it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        vectors = torch.tensor(vocabulary.pretrained["entities"])
        super().__init__(len(vectors), vectors.shape[1], sparse=True, _weight=vectors)

    def of(self, entities: np.ndarray) -> Tensor:
        return self(put(entities, self.weight))
