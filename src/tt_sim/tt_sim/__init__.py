"""A simulated table, player, camera and launcher."""
