"""The models as they are usually written: every slot padded, masks, float32, no sharing.

They borrow a fast model's weights and nothing else, and are the oracle for its outputs and
gradients, and the baseline of the benchmarks.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional as fn

TITLE, ABSTRACT, HISTORY, MENTIONS, NEIGHBOURS = 30, 50, 50, 10, 20


def pad(rows, width):
    """[rows, width] values, and which of them are real."""
    mask = np.arange(width) < rows.lengths[:, None]
    values = np.zeros((*mask.shape, *rows.values.shape[1:]), int)
    values[mask] = rows.first(width).values
    return torch.tensor(values), torch.tensor(mask)


def masked_softmax(logits, mask):
    return logits.masked_fill(~mask, -1e9).softmax(-1) * mask


def attend(layer, values, mask):
    return (masked_softmax(layer.logits(values)[..., 0], mask)[..., None] * values).sum(-2)


def drop(model, values):
    return fn.dropout(values, 0.2, model.training)


def embed(model, news, feature="title_words", width=TITLE):
    words, mask = pad(news.ragged(feature), width)
    return drop(model, fn.embedding(words, model.words.vectors)) * mask[..., None], mask


def self_attention(encoder, values, mask, dropout=lambda x: x):
    parts = encoder.project(values).chunk(3, -1)
    query, key, value = (x.unflatten(-1, (encoder.heads, -1)).transpose(1, 2) for x in parts)
    weights = masked_softmax(query @ key.mT / query.shape[-1] ** 0.5, mask[:, None, None])
    return attend(encoder.pool, dropout((weights @ value).transpose(1, 2).flatten(2)), mask)


def convolve(layer, values, before):
    padded = fn.pad(values.mT, (before, len(layer.weight) - 1 - before))
    return fn.conv1d(padded, layer.weight.permute(1, 2, 0), layer.bias).mT.relu()


def cnn(model, encoder, values, mask):
    return attend(encoder.pool, drop(model, convolve(encoder.convolve, values, 1)), mask)


def max_pooled(layer, values, mask):
    features = [convolve(each, values, 0) * mask[..., None] for each in layer.convolutions]
    return torch.cat(features, -1).max(1).values


def gru(layer, history, mask, start=None):
    states, _ = layer.gru(history.transpose(0, 1), start)
    return states[mask.sum(1) - 1, torch.arange(len(mask))]


def nrms_news(model, news):
    values, mask = embed(model, news)
    return self_attention(model.news_encoder, values, mask, lambda x: drop(model, x))


def naml_news(model, news):
    abstract, mask = embed(model, news, "abstract_words", ABSTRACT)
    views = [cnn(model, model.title_encoder, *embed(model, news))]
    views += [encode(news) for encode in model.label_encoders]
    views.append(cnn(model, model.abstract_encoder, abstract, mask))
    present = fn.pad(mask[:, :1], (3, 0), value=True)
    return attend(model.view_attention, torch.stack(views, 1), present)


def lstur_news(model, news):
    title = cnn(model, model.title_encoder, *embed(model, news))
    return torch.cat([title, model.category(news), model.subcategory(news)], 1)


def ebnr_news(model, news):
    values, mask = embed(model, news)
    return model.encoder(values.sum(1) / mask.sum(1, keepdim=True)).tanh()


def dkn_news(model, news):
    words, mask = embed(model, news)
    ids, _ = pad(news.ragged("title_entities"), TITLE)
    entities = model.transform(model.entities(ids)) * (ids > 0)[..., None]
    return max_pooled(model.cnn, torch.cat([words, entities], -1), mask)


def kred_news(model, news):
    document = cnn(model, model.document_encoder, *embed(model, news))
    ids, mask = pad(news.ragged("entities"), MENTIONS)
    entities = model.entities(ids)
    if graph := model.graph:
        edges, linked = pad(graph.edges.take(ids.numpy().ravel()), NEIGHBOURS)
        heads, tails = entities.flatten(0, 1), model.entities(edges[..., 1])
        triples = [heads[:, None].expand_as(tails), graph.relations[edges[..., 0]], tails]
        weights = masked_softmax(graph.logits(torch.cat(triples, -1))[..., 0], linked)
        around = (weights[..., None] * tails).sum(1)
        entities = graph.combine(torch.cat([heads, around], 1)).view_as(entities)
    for name, vectors in zip(
        ("positions", "frequencies", "types"), model.context_vectors, strict=True
    ):
        context = pad(news.ragged(f"entity_{name}"), MENTIONS)[0]
        entities = entities + vectors[context.clamp(max=20) if name == "frequencies" else context]
    pairs = torch.cat([entities, document[:, None].expand(-1, MENTIONS, -1)], -1)
    weights = masked_softmax(model.entity_logits(pairs)[..., 0], mask)
    return model.combine(torch.cat([(weights[..., None] * entities).sum(1), document], 1))


NEWS = {
    **{"NRMS": nrms_news, "NAML": naml_news, "LSTUR": lstur_news, "EBNR": ebnr_news},
    **{"DKN": dkn_news, "KRED": kred_news},
}


def cold_started(layer, history, mask):
    first = ~mask.any(1, keepdim=True) & (torch.arange(mask.shape[1]) == 0)
    return torch.where(first[..., None], layer.cold_start, history), mask | first


def encode(objective, batch):
    """[samples, 50, width] histories with their mask, and [samples, candidates, width]."""
    read, mask = pad(batch.histories.take(batch.impression), HISTORY)
    slots = batch.news[np.concatenate([read, batch.candidates], 1)]
    model, features = objective.recommender, objective.news.take(slots.ravel())
    news = NEWS[type(model).__name__](model, features).unflatten(0, slots.shape)
    return news[:, :HISTORY], mask, news[:, HISTORY:]


def scores(objective, batch):
    """[samples, candidates]"""
    model = objective.recommender
    history, mask, candidates = encode(objective, batch)
    history, mask = cold_started(model.histories, history, mask)
    match type(model).__name__:
        case "DKN":
            weights = masked_softmax(candidates @ history.mT, mask[:, None])
            return ((weights @ history) * candidates).sum(-1)
        case "NAML" | "KRED":
            user = attend(model.user_encoder, history, mask)
        case "EBNR":
            user = gru(model.user_encoder, history, mask)
        case "LSTUR":
            users = torch.tensor(batch.users[batch.impression])
            start = model.long_term(users.clamp(min=0)) * (users >= 0)[:, None]
            user = gru(model.short_term, history, mask, start[None])
        case _:
            user = self_attention(model.user_encoder, history, mask)
    return (candidates @ user[..., None])[..., 0]


def click_loss(scores):
    return fn.cross_entropy(scores, torch.zeros(len(scores), dtype=int))


def debiased_losses(objective, batch):
    """L_D and L of equation 6, slot by slot."""
    model = objective.recommender
    history, mask, candidates = encode(objective, batch)
    read, _ = pad(batch.histories.take(batch.impression), HISTORY)
    classes = torch.tensor(
        objective.classes.values[batch.news[np.concatenate([read, batch.candidates], 1)]]
    )
    real = fn.pad(mask, (0, batch.candidates.shape[1]), value=True)
    branch, text = objective.branch, torch.cat([history, candidates], 1)
    sentiment = branch.dense(branch.classes[classes]).tanh()
    user = self_attention(model.user_encoder, *cold_started(model.histories, history, mask))
    biased = self_attention(
        branch.user_encoder, *cold_started(branch.histories, sentiment[:, :HISTORY], mask)
    )
    click = click_loss(
        (candidates * user[:, None] + sentiment[:, HISTORY:] * biased[:, None]).sum(-1)
    )

    def mean(values):
        return ((values * real).sum(1) / real.sum(1)).mean()

    adversarial = mean(
        fn.cross_entropy(objective.discriminator(text).mT, classes, reduction="none")
    )
    overlap = mean(fn.cosine_similarity(text, sentiment, -1).abs())
    overlap = overlap + fn.cosine_similarity(user, biased).abs().mean()
    return (
        adversarial,
        click - objective.settings.alpha * adversarial + objective.settings.beta * overlap,
    )


def textcnn_logits(model, texts):
    words, mask = pad(texts, 64)
    features = max_pooled(model.cnn, model.vectors[words] * mask[..., None], mask)
    return model.output(nn.functional.dropout(features, 0.5, model.training))
