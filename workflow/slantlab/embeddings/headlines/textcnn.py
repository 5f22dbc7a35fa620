"""TextCNN (Kim 2014) on frozen word vectors."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.embeddings.headlines.protocol import Predictions
from slantlab.nn.adam import Adam
from slantlab.nn.device import mixed_precision, put
from slantlab.nn.sequences import Dropout, MaxPooledCNN, look_up
from slantlab.ragged import Ragged, even_blocks

FILTERS, WINDOWS, DROPOUT = 256, (2, 3, 4), 0.5
LEARNING_RATE, DECAY, BATCH, EPOCHS, MAX_TOKENS, HELD_OUT = 4e-4, 0.01, 128, 10, 64, 0.2


class TextCNN(nn.Module):
    def __init__(self, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.vectors = vectors
        self.cnn = MaxPooledCNN(vectors.shape[1], FILTERS, WINDOWS)
        self.dropout = Dropout(DROPOUT, FILTERS * len(WINDOWS))
        self.output = nn.Linear(FILTERS * len(WINDOWS), classes)

    def forward(self, texts: Ragged) -> Tensor:  # [texts, classes]
        return self.output(self.dropout(self.cnn(*look_up(self.vectors, texts))))

    @torch.no_grad()
    def predict(self, texts: Ragged) -> np.ndarray:
        blocks = even_blocks(len(texts), 2 * BATCH)
        return torch.cat([self.eval()(texts.take(rows)).argmax(1) for rows in blocks]).cpu().numpy()


def fit(
    vectors: Tensor, texts: Ragged, targets: np.ndarray, rng: np.random.Generator
) -> tuple[TextCNN, float]:
    """The epoch that is most accurate on a held-out fifth, and that accuracy."""
    torch.manual_seed(int(rng.integers(2**63)))
    held, rows = np.split(rng.permutation(len(texts)), [round(HELD_OUT * len(texts))])
    model = TextCNN(vectors, int(targets.max()) + 1).to(vectors.device)
    optimizer = Adam(model.parameters(), LEARNING_RATE, DECAY)
    best, best_accuracy = {}, -1.0
    for _ in range(EPOCHS):
        model.train()
        for batch in np.split(rng.permutation(rows), range(BATCH, len(rows), BATCH)):
            with mixed_precision(vectors.device):
                loss = functional.cross_entropy(
                    model(texts.take(batch)), put(targets[batch], vectors)
                )
            loss.backward()
            optimizer.step()
        with mixed_precision(vectors.device):
            accuracy = float((model.predict(texts.take(held)) == targets[held]).mean())
        if accuracy > best_accuracy:
            best, best_accuracy = deepcopy(model.state_dict()), accuracy
    model.load_state_dict(best)
    return model, best_accuracy


def textcnn(
    matrix: np.ndarray,
    train: Ragged,
    labels: np.ndarray,
    test: Ragged,
    seed: int,
    runs: int,
    device: torch.device | str = "cpu",
) -> Predictions:
    vectors = torch.from_numpy(matrix).to(device)
    names, targets = np.unique_inverse(labels)
    predictions, accuracies = [], []
    for run in range(runs):
        model, accuracy = fit(
            vectors, train.first(MAX_TOKENS), targets, np.random.default_rng([seed, run])
        )
        predictions.append(names[model.predict(test.first(MAX_TOKENS))])
        accuracies.append(accuracy)
    return Predictions(
        np.array(predictions), None, float(np.mean(accuracies)), HELD_OUT * len(train)
    )
