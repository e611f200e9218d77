"""What a report learns by replaying games: grades, and the causes of losses."""
