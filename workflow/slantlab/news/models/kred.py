"""KRED (Liu et al. 2020): a document vector attends over its graph-enriched entities."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import pick
from slantlab.nn.linear import Linear
from slantlab.nn.sequences import Sequences, weighted_sums
from slantlab.ragged import Ragged

MAX_FREQUENCY = 20


def attention_logits(width: int, hidden: int) -> nn.Module:
    return nn.Sequential(Linear(width, hidden), nn.ReLU(), Linear(hidden, 1, bias=False))


def contexts(news: News) -> list[Ragged]:
    frequencies = news.ragged("entity_frequencies")
    capped = frequencies.with_values(frequencies.values.clip(max=MAX_FREQUENCY))
    return [news.ragged("entity_positions"), capped, news.ragged("entity_types")]


class Neighbourhood(nn.Module):
    """Enriches an entity by attention over its (entity, relation, neighbour) triples."""

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        graph, width = vocabulary.pretrained, vocabulary.pretrained["entities"].shape[1]
        self.edges = Ragged(graph["neighbours"], graph["neighbour_counts"])
        self.relations = nn.Parameter(torch.tensor(graph["relations"]))
        self.logits = attention_logits(
            2 * width + self.relations.shape[1], settings.attention_width
        )
        self.combine = nn.Sequential(Linear(2 * width, width), nn.ReLU())

    def forward(self, table: layers.Entities, entities: np.ndarray) -> Tensor:
        edges = self.edges.take(entities)
        heads, tails = table.of(entities), table.of(edges.values[:, 1])
        triples = [pick(heads, edges.owners), pick(self.relations, edges.values[:, 0]), tails]
        around = weighted_sums(tails, self.logits(torch.cat(triples, 1)), edges.owners, len(edges))
        return self.combine(torch.cat([heads, around], 1))


class KRED(Recommender):
    reads = ("entities", "graph")

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings.width)
        self.words = layers.Words(vocabulary, settings.dropout)
        self.document_encoder = layers.CNNEncoder(self.words.width, settings)
        self.entities = layers.Entities(vocabulary)
        width = self.entities.embedding_dim
        has_graph = "neighbours" in vocabulary.pretrained
        self.graph = Neighbourhood(settings, vocabulary) if has_graph else None
        # For a mention's position (title or abstract), its frequency and its type.
        counts = (2, MAX_FREQUENCY + 1, len(vocabulary.names["entity_types"]))
        self.context_vectors = nn.ParameterList(torch.zeros(count, width) for count in counts)
        self.entity_logits = attention_logits(width + settings.width, settings.attention_width)
        self.combine = nn.Sequential(Linear(width + settings.width, settings.width), nn.Tanh())
        self.user_encoder = layers.AttentiveUser(settings.width, settings.attention_width)

    def encode_news(self, news: News) -> Tensor:
        documents = self.document_encoder(*self.words(layers.titles(news)))
        mentions = news.ragged("entities")
        distinct, rows = np.unique_inverse(mentions.values)
        table = self.graph(self.entities, distinct) if self.graph else self.entities.of(distinct)
        entities = pick(table, rows)  # [mentions, entity width]
        for context, vectors in zip(contexts(news), self.context_vectors, strict=True):
            entities = entities + pick(vectors, context.values)
        logits = self.entity_logits(torch.cat([entities, pick(documents, mentions.owners)], 1))
        distilled = weighted_sums(entities, logits, mentions.owners, len(news))
        return self.combine(torch.cat([distilled, documents], 1))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder.encode(table, histories)
