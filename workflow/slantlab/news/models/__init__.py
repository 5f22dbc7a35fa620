"""One file a recommender. `news/catalogue.py` names them."""
