"""What the two studies' neural networks share."""
