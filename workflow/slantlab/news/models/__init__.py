"""One file a recommender or objective. `catalogue.py` names them."""
