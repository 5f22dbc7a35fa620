"""The sentiment of news, from -1 to 1, by the scorer that the user chooses."""
