"""KRED (Liu et al. 2020): a document vector attends over its graph-enriched entities."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.device import pick
from slantlab.news.dataset import Corpus
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender, Size
from slantlab.ragged import Ragged
from slantlab.sequences import Sequences, weighted_sums

MAX_FREQUENCY = 20


def attention_logits(width: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 1, bias=False))


class Neighbourhood(nn.Module):
    """Enriches an entity by attention over its (entity, relation, neighbour) triples."""

    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__()
        graph, width = corpus.pretrained, corpus.pretrained["entities"].shape[1]
        self.edges = Ragged(graph["neighbours"], graph["neighbour_counts"])
        self.relations = nn.Parameter(torch.tensor(graph["relations"]))
        self.logits = attention_logits(2 * width + self.relations.shape[1], size.attention_width)
        self.combine = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU())

    def forward(self, table: layers.Entities, entities: np.ndarray) -> Tensor:
        edges = self.edges.take(entities)
        heads, tails = table.of(entities), table.of(edges.values[:, 1])
        triples = [pick(heads, edges.owners), pick(self.relations, edges.values[:, 0]), tails]
        around = weighted_sums(tails, self.logits(torch.cat(triples, 1)), edges.owners, len(edges))
        return self.combine(torch.cat([heads, around], 1))


class KRED(Recommender):
    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__(size.width)
        self.titles, self.mentions = layers.titles(corpus), corpus.lists("entities")
        self.words = layers.Words(corpus, size.dropout, self.titles)
        self.document_encoder = layers.CNNEncoder(self.words.width, size)
        self.entities = layers.Entities(corpus)
        width = self.entities.embedding_dim
        self.graph = Neighbourhood(corpus, size) if "neighbours" in corpus.pretrained else None
        frequencies = corpus.lists("entity_frequencies")
        self.contexts = [
            corpus.lists("entity_positions"),
            frequencies.with_values(frequencies.values.clip(max=MAX_FREQUENCY)),
            corpus.lists("entity_types"),
        ]
        self.context_vectors = nn.ParameterList(
            torch.zeros(context.values.max(initial=0) + 1, width) for context in self.contexts
        )
        self.entity_logits = attention_logits(width + size.width, size.attention_width)
        self.combine = nn.Sequential(nn.Linear(width + size.width, size.width), nn.Tanh())
        self.user_encoder = layers.AttentiveUser(size.width, size.attention_width)

    def encode_news(self, news: np.ndarray) -> Tensor:
        documents = self.document_encoder(*self.words(self.titles.take(news)))
        mentions = self.mentions.take(news)
        distinct, rows = np.unique_inverse(mentions.values)
        table = self.graph(self.entities, distinct) if self.graph else self.entities.of(distinct)
        entities = pick(table, rows)  # [mentions, entity width]
        for context, vectors in zip(self.contexts, self.context_vectors, strict=True):
            entities = entities + pick(vectors, context.take(news).values)
        logits = self.entity_logits(torch.cat([entities, pick(documents, mentions.owners)], 1))
        distilled = weighted_sums(entities, logits, mentions.owners, len(news))
        return self.combine(torch.cat([distilled, documents], 1))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder.encode(table, histories)
